"""The tuned Cython kernels that add every charge at every pixel, a row at a time."""
