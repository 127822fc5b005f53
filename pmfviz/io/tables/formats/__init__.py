"""Each format gives its parts, and each part a grid of cells."""
