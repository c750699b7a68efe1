"""Measuring dice: mass, the verifier, audits of meshes and prints, rolls, and the odds of sets."""
