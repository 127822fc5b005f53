"""See and use Polytopic Matrix Factorization. Rows are samples in every array."""

import lazy_loader

__version__ = "0.4.0"

# Names load on first use, so that the command line starts at once and torch only when needed.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
