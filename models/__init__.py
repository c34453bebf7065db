"""Torch and DGL models, their training and their metrics."""
