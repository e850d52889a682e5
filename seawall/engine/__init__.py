"""The orchestrator: scheduling, a plan's life, landing, recovery, questions and the store."""
