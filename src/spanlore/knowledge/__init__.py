"""The knowledge base: its sources, its store, its indexes and its look-ups."""
