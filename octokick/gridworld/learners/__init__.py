"""The learners. `registry.py` lists them by name."""
