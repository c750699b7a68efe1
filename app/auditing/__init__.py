"""From a file of any kind to a report on its dice."""
