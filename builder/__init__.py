"""Everything that touches the world."""

import gc

# A large table is many small objects with no cycles. At Python's default of 700 they are walked again and again.
gc.set_threshold(100_000)
