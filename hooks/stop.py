"""Stop, in the background: wakes the conversation when the run that it follows has news."""

from seawall.cli.claude.wake import main

if __name__ == "__main__":
    main()
