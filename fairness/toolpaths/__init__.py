"""Weighing a die as a slicer has laid it down. The figures are of commanded extrusion."""
