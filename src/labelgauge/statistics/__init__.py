"""Counts in, numbers out. Nothing here knows what an image holds."""
