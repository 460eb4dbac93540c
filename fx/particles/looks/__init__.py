"""Looks: what a particle shows, baked into frames that the sprite painters draw."""
