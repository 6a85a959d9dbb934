"""From examples to a model, and from a model to predictions."""
