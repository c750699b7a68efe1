"""Pictures of dice and sets, drawn with no GPU and no display."""
