"""`fx explain`: why a Cython kernel is as fast as it is, and what would make it faster."""
