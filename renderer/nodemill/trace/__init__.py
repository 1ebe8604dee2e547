"""From a change to the key and the line of values that made it."""
