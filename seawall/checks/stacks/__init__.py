"""What each kind of project says about its own checks. Files are read; nothing is run."""
