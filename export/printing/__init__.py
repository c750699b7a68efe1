"""Getting a die onto a printer: its pose, fins, plates and the slicer."""
