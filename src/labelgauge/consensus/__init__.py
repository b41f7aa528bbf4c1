"""One set of labels from those of several raters, and a list of what a person must still decide."""
