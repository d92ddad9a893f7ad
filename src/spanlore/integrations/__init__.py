"""Spanlore inside other libraries."""
