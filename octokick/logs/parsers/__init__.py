"""The parsers behind `GameLog`: text, JSON and binary."""
