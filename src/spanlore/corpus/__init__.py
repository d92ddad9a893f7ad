"""Labelled files and text to tag: reading, writing and checking."""
