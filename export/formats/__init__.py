"""Mesh file formats. The same models always give the same bytes."""
