"""Matches, training and experiments, on the built-in simulator or on rcssserver."""
