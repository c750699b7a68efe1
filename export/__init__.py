"""What leaves the program: mesh files, print set-ups, pictures, nets, gifts and reports."""
