"""Checking, factorizing and comparing data."""
