"""The test bed: single automata in standard random environments. docs/automata.md is the manual."""
