"""PostToolUse and PostToolUseFailure: while a scope is set, logs how each call ended."""

import os
import sys

# Under `python -I -S` nothing is on the path. The package is beside this folder, or around it in a wheel.
BUNDLE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
sys.path.append(BUNDLE.removesuffix("/seawall/_bundle"))

if __name__ == "__main__":
    from seawall.guard.conversation import after_tool

    after_tool()
