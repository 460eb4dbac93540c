"""The fastest particle kernel."""
