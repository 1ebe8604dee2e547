"""What all node groups have in common: merged settings, sizes, labels, addresses and names.

Most modules here have a twin of the same name in `chart/templates/groups/`. Change both in one commit.
"""
