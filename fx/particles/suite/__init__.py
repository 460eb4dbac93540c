"""What the tools need of particles: the catalog, the judge and the battery of checks."""
