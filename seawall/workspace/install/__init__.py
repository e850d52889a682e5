"""Getting a worktree what git does not bring: dependencies, ignored files and submodules."""
