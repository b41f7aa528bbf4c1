"""What the figures mean: the verdict, and what to do about it."""
