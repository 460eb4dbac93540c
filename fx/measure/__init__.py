"""What is measured, how it is verified and timed, and how results are compared and stored."""
