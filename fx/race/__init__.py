"""Workloads and the way they are checked and timed, shared by `fx race` and the asv suite."""
