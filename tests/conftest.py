import os

from hypothesis import settings

# Small matrices gain nothing from threads, and on a busy machine they lose much.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")
