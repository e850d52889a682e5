"""SessionStart, in the background: a conversation that is resumed or cleared goes on following its run."""

from seawall.cli.claude.wake import main

if __name__ == "__main__":
    main()
