"""Improving a team by playing: self-play for its networks, and a search for its parameters."""
