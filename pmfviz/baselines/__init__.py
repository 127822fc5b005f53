"""The methods that Det-Max is compared with."""
