"""Tables as people save them. `reader` is the way in, and `writer` the way out."""
