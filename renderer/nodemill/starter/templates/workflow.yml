# Comments on each pull request which machines it replaces, and why.
name: nodemill
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]  # a label can approve a plan that is over a limit
permissions:
  contents: read
  pull-requests: write
jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: $action
        with:
          max-disrupted: 10  # the check fails if more machines are replaced or deleted
