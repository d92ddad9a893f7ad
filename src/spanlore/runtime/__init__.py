"""The model folder, the back ends and the recogniser."""
