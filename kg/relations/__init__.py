"""Training relation models on stored sources, and scoring one source against another."""
