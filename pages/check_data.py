"""Check data."""
