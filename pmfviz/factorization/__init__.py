"""Det-Max in torch, the methods it is compared with, and scores."""
