"""Blobs: the electric potential of point charges, shown as colour."""
