"""Object agreement: do raters find the same things, and do they name them alike?"""
