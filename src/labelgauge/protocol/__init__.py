"""The blind study: hide repeated images among ordinary work, and find them again in the labels."""
