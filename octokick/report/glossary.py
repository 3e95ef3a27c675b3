"""Explanations that soccer and grid-world reports share."""

STATISTICAL_TERMS = {
    "[low, high]": "The 95% confidence interval of a mean over repeats. Figures show it as a line or as shading. It is "
    "not corrected, so it may exclude 0 while the verdict is undecided.",
    "p-value": "How often randomness alone would give a difference this large (a two-sided paired t-test).",
    "Holm's correction": "It raises each p-value for the number of comparisons in its table, so that a table of "
    "equally good entries has a false verdict at most 5% of the time.",
    "Decided, undecided": "A difference is decided if its corrected p-value is at most 0.05. Undecided does not mean "
    "equal. The number of games or runs needed would decide it 8 times in 10, if it is as large as it now seems.",
}
