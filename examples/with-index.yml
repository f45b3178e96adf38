# workflow-run.yml, searching the index that index.yml keeps.
name: culprit
on:
  workflow_run: { workflows: [CI], types: [completed] }
permissions: { actions: read, checks: read, contents: read, issues: read, pull-requests: write }
jobs:
  explain:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5 # the default branch, for its docs if the cache was evicted
      - uses: actions/cache/restore@v4
        id: index
        if: github.event.workflow_run.conclusion != 'success'
        with:
          path: .culprit
          key: culprit-index-newest
          restore-keys: culprit-index-
      - uses: OWNER/culprit@main
        with:
          index: ${{ steps.index.outputs.cache-matched-key && '.culprit' || '' }}
