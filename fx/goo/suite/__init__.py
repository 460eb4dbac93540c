"""What the tools need of goo: the catalog, the judge and the battery of checks."""
