"""Training that keeps what a model knew: text to replay, and the old model's answers on it."""
