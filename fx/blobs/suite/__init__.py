"""What the tools need of blobs: the catalog, the judge and the battery of checks."""
