"""What the codebase's style is, and the approach that the user chose."""
