"""Short kernels, each one change from its parent. Copy one to start a plugin."""
