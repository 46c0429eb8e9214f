"""Reading and writing the files that people hand over and take away."""
