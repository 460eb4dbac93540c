"""Short particle kernels, each one change from the last."""
