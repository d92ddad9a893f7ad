"""Text from the knowledge base that is appended to a sentence."""
