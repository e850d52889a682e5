"""Seawall runs a phase of plans with parallel Claude agents."""

__version__ = "0.1.0"
