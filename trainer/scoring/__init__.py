"""The model file, and the score, verdict and explanation that it gives a message."""
