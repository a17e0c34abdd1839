"""Variants of the classifier, each tried on the same folds."""
