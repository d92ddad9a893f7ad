"""Tagging and training on a Ray cluster."""
