"""From words to the arrays that a network reads."""
