"""What a run leaves in .planning/."""
