"""What nonnegativity alone allows: the area of feasible solutions, and its bands."""
