"""Boxes and the card."""
