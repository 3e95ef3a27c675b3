"""Compilation, typed records, random streams, files, processes and errors."""
