"""The attribute half of the bottom-up model: zero-shot, or with a trained head."""
