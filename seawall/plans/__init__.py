"""Reading plans, and the graph between them. Nothing here starts a process."""
