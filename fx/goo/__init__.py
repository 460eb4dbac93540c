"""Goo: metaballs with a finite reach."""
