"""Factorial experiments on grids and general games. The paper's nine are the files in data/."""
