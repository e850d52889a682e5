"""Git, worktrees, the sandbox and subprocesses."""
