"""Generating and evaluating the options of the player on the ball."""
