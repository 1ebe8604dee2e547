"""Values to objects."""
