"""Search, and the training and evaluation of retrieval, on stored graphs. Torch is imported on use."""
