"""Selecting an option, and learning from its outcome."""
