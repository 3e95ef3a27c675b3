"""General cooperative Markov games: files, rules, value iteration and the return of a policy."""
