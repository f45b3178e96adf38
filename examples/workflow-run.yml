name: culprit
on:
  workflow_run: { workflows: [CI], types: [completed] }
permissions: { actions: read, checks: read, contents: read, issues: read, pull-requests: write }
jobs:
  explain:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5 # the default branch, for its docs
      - uses: OWNER/culprit@main
