"""The referee. `touches` judges each contact with the ball, and `step_checks` runs the checks after each step."""
