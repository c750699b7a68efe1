"""Flat shapes for labels: text in any font, SVG pictures and built-in symbols."""
