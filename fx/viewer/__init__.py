"""`fx view`: implementations side by side, each judged against the reference."""
