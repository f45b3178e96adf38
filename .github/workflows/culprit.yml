# culprit explains its own failures. The checkout is the default branch, so a
# pull request's code never runs with this token.
name: culprit
on:
  workflow_run: { workflows: [CI], types: [completed] }
permissions: { actions: read, checks: read, contents: read, issues: read, pull-requests: write }
jobs:
  explain:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./
