"""The tables that a check gives, and their stored form."""
