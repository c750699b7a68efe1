"""What a user asks for: the options of a die and of a set, design files and named sets."""
