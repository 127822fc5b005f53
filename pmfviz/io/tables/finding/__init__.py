"""From a grid of cells to the role of each row and column, whatever the format."""
