"""Documents, entities, words and sentences."""
