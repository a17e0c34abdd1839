"""The studies behind `hamkeep evaluate`. `evaluation.evaluate` runs them all."""
