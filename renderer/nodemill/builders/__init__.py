"""A folder per family of objects. Each resolves a group's keys, builds objects, and describes objects as keys again.

All but the describing has a twin of the same name in `chart/templates/builders/`. Change both in one commit.
"""
