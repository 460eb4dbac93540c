"""The tuned kernel, which gathers the drops that reach each small tile."""
