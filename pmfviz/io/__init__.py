"""Tables, pictures and polytope files."""
