"""Polytopes in files."""
