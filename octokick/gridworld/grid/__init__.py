"""Grid games: maps, rules, the cost of a policy and the reference planner."""
