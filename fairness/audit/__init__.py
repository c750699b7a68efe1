"""How fair a die is, from its shape and its mass."""
