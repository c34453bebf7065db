"""Training KB-GAN on a stored source."""
