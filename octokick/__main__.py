from octokick.cli import main

main()
