"""Implements Sayflow's I/O: storage, the engine, the planners, the server and the command line."""

import gc

# A large table is many small objects without cycles, which the default threshold of 700 would scan repeatedly.
gc.set_threshold(100_000)
