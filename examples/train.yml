# Trains the models of the index that index.yml keeps, on the repository's closed
# duplicates, fixes and feedback. They are installed only if they are better.
name: culprit train
on:
  schedule: [{ cron: "43 4 * * 0" }]
  workflow_dispatch:
concurrency: culprit-index
permissions: { contents: read }
jobs:
  train:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/cache/restore@v4
        with:
          path: .culprit
          key: culprit-index-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: culprit-index-
          fail-on-cache-miss: true
      - uses: OWNER/culprit@main
        timeout-minutes: 45
        with:
          args: train --index .culprit
      # A run that was stopped resumes from its checkpoints, if the labels are still the same.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: .culprit
          key: culprit-index-${{ github.run_id }}-${{ github.run_attempt }}
      # The cache can be evicted: index.yml then restores the models from here. It also holds curves.svg.
      # Enterprise Server has no v4, so the step is skipped there. To upload there, use @v3 without
      # `overwrite` and the server_url condition. github.com rejects a workflow that mentions v3.
      - uses: actions/upload-artifact@v4
        if: ${{ github.server_url == 'https://github.com' || endsWith(github.server_url, '.ghe.com') }}
        with:
          name: culprit-trained
          path: .culprit/trained
          include-hidden-files: true
          overwrite: true
          retention-days: 30
