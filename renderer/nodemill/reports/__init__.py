"""A plan for people and for programs. No report shows a secret."""
