"""The files that a knowledge base is built from."""
