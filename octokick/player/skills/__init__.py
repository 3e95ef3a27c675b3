"""Skills: each takes the world model and a target, and returns a command."""
