"""Data with known truth, and experiments on it."""
