"""The implementations of the step kinds, one module for each. `registry` lists them."""
