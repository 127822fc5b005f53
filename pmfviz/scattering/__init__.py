"""Samplers and the scattering checks."""
