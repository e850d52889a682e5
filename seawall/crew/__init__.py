"""Agents: their definitions, briefs, tools and sessions."""
