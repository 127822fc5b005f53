"""Weights, outliers and the subspace: once, for fit and diagnosis alike."""
