"""The kinds of hollow that a mark can be. Each knows exactly what it removes at any depth."""
