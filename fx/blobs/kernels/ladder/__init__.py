"""Short Cython kernels, each one change from the last. Copy one to start a plugin."""
