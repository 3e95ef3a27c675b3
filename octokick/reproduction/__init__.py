"""`reproduce`: each result of the two papers, beside ours. docs/reproduce.md is the manual."""
