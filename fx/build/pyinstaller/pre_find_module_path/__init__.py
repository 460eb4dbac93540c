"""A package, so that the hook in it is installed."""
