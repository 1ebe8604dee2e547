"""A machine's bootstrap data."""
