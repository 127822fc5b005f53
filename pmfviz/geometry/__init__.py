"""Polytopes, ellipsoids, polars and symmetry."""
