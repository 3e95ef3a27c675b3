"""Reading and writing match logs, and the statistics, plots and replay derived from them."""
