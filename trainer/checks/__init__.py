"""Judgements that need no model: forged senders and near-duplicates."""
