"""Seawall inside Claude Code: what `init` installs, and what the hooks in hooks/ do."""
