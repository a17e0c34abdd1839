"""Scoring and reading many files on all cores."""
