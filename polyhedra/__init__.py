"""Fair solids: their symmetry, their edge finishes, how they rest and where they are read."""
