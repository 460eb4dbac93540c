"""`fx compare`: time the working tree against a commit."""
