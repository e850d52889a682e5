"""Shell commands: which programs they run, and which files they visibly touch."""
