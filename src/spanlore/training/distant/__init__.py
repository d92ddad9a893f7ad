"""Distant supervision: sentences with mentions of thousands of types, made from Wikipedia."""
