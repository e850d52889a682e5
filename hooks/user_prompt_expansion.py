"""UserPromptExpansion: answers the slash commands. Their arguments arrive as JSON, and no shell sees them."""

from seawall.cli.claude.slash import main

if __name__ == "__main__":
    main()
