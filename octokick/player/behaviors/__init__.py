"""What the player does in each situation, in order of priority."""
