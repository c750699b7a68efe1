"""How fair a die is, from real rolls."""
