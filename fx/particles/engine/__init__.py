"""The state of a particle system, and the code that every backend shares to change it."""
