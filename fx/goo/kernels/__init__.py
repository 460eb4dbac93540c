"""The kernels of goo, one file per technique and backend."""
