"""What the simulator and the player share: parameters, pitch, formulas, percepts and commands."""
