"""Tagging over HTTP, and the page."""
