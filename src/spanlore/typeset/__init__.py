"""The user's types: their names, descriptions, kinds, rules and patterns."""
