"""Proof: verify commands, must_haves and the checkpoint."""
