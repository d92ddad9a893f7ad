"""Measures of predictions against gold entities."""
