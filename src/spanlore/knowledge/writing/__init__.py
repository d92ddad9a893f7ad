"""Changing a knowledge folder. A change is a new segment, published with one small file."""
