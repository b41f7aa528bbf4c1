"""Charts and images as Matplotlib figures, for a paper or a notebook."""
