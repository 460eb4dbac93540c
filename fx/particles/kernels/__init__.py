"""One file per technique and backend."""
