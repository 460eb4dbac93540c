"""How fx's Cython is compiled."""
