"""The short rungs of the sprite ladder."""
