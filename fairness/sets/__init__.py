"""Who beats whom among dice, and finding dice that beat each other as asked."""
