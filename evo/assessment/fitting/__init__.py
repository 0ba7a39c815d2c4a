"""Fit models on one outer split's training rows, with their probabilities and thresholds."""
