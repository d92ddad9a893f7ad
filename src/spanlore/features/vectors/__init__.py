"""Knowledge that enters as vectors, beside the sentence."""
