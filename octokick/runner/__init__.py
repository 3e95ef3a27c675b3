"""Resumable runs, shared by soccer and the grid worlds: job chains, the results store and the cluster."""
