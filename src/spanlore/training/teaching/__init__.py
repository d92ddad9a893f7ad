"""`teach`: a model for the user's types, from unlabelled texts, rules and a catalogue."""
