"""What the player believes, updated from each percept."""
