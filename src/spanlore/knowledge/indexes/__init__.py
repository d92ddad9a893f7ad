"""The memory-mapped indexes of a segment. All can be rebuilt from its entries."""
