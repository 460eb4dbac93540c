"""`fx report`: one self-contained HTML page from stored results."""
