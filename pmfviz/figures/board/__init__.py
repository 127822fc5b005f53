"""A fit to someone's data as linked figures: the cloud, the profiles, and maps or traces."""
