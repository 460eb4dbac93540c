"""`fx race`: verify and time the working tree."""
