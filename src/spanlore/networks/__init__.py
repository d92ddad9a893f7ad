"""The PyTorch side of each head, and the encoder."""
