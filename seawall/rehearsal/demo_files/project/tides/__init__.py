"""Tide tables for two made-up harbours."""
