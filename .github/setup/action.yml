name: Set up
description: Go, and what make has downloaded and compiled before.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: go.mod
    - uses: actions/cache@v4
      with:
        path: ~/.cache/culprit
        key: culprit-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('Makefile', 'scripts/native.sh', 'third_party/**') }}
