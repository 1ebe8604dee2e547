"""Groups that nodemill runs itself."""
