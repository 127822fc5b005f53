"""Data with a known answer, in the many forms that fields measure it."""
