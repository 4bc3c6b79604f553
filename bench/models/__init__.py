"""Seeded models, made on first use."""
