"""From labels to a cut die: numbering, outlines, placement, balanced depths, the cut."""
