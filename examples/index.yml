# Keeps an index of this repository's issues, docs and past runs in the Actions cache, where
# with-index.yml finds it. The workflow that explains failures cannot save there.
name: culprit index
on:
  schedule: [{ cron: "17 */3 * * *" }]
  workflow_dispatch:
concurrency: culprit-index
permissions: { actions: write, contents: read, issues: read, pull-requests: read }
jobs:
  index:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache/restore@v4
        with:
          path: .culprit
          key: culprit-index-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: culprit-index-
      # Trained models cannot be rebuilt quickly, so train.yml also keeps them as an artifact.
      - name: Restore trained models that were evicted from the cache
        if: ${{ hashFiles('.culprit/trained/**') == '' && hashFiles('.github/workflows/train.yml') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          GH_ENTERPRISE_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.server_url }}/${{ github.repository }}
        run: |
          run=$(gh run list --workflow train.yml --event schedule --status success --limit 1 \
            --json databaseId --jq '.[].databaseId')
          [ -z "$run" ] || gh run download "$run" --name culprit-trained --dir .culprit/trained ||
            echo "The artifact culprit-trained is missing or has expired."
      - uses: OWNER/culprit@main
        timeout-minutes: 120
        with:
          args: index --index .culprit --github ${{ github.repository }} --docs . --runs ${{ github.repository }}
      # An update that failed or timed out resumes from what it stored.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: .culprit
          key: culprit-index-${{ github.run_id }}-${{ github.run_attempt }}
      # The cache can be evicted, and history cannot be rebuilt: the next update restores it from here.
      # Enterprise Server has no v4, so the step is skipped there. To upload there, use @v3 without
      # `overwrite` and the server_url condition. github.com rejects a workflow that mentions v3.
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && (github.server_url == 'https://github.com' || endsWith(github.server_url, '.ghe.com')) }}
        with:
          name: culprit-history
          path: .culprit/history.json.gz
          include-hidden-files: true
          overwrite: true
          retention-days: 14
      # Entries cannot be replaced, and old ones would evict your other caches.
      - name: Delete all but the two newest copies
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          GH_ENTERPRISE_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.server_url }}/${{ github.repository }}
        run: >-
          gh cache list --key culprit-index- --ref "$GITHUB_REF" --sort created_at --order desc
          --json id --jq '.[2:][].id'
          | xargs --no-run-if-empty -n 1 gh cache delete
