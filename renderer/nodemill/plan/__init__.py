"""From two sets of objects to what happens to their machines. It knows nothing of values."""
