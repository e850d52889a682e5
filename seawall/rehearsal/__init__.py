"""A scripted Messages API on loopback, and the demo project."""
