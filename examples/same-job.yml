# culprit as a step of the job that it explains. The job's log is not published
# yet, so the failing step copies its output to a file.
name: CI
on: pull_request
permissions: { actions: read, checks: read, contents: read, issues: read, pull-requests: write }
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: make test 2>&1 | tee ci.log
        shell: bash # sets pipefail, so that tee does not hide the failure
      - uses: OWNER/culprit@main
        if: ${{ !cancelled() }} # a passing run resolves the comment
        with:
          log-file: ci.log
