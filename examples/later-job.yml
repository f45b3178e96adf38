# culprit as the last job of the workflow that it explains. On a fork's pull
# request its token cannot comment, and it writes the job summary alone.
name: CI
on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: make test

  explain:
    needs: test
    # Not failure(): a job that timed out counts as cancelled, and a passing run resolves the comment.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions: { actions: read, checks: read, contents: read, issues: read, pull-requests: write }
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/culprit@main
