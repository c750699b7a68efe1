"""How a label is shown: as numerals, as pips or in Braille."""
