version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    # The import direction, as CONTRIBUTING.md describes it.
    depguard:
      rules:
        shared-helpers:
          files:
            - "${config-path}/internal/**"
            - "!$test"
          deny:
            - { pkg: example.com/culprit/action, desc: helpers import no product package }
            - { pkg: example.com/culprit/analyzer, desc: helpers import no product package }
        analyzer:
          files:
            - "${config-path}/analyzer/**"
            - "!$test"
          deny:
            - { pkg: example.com/culprit/action, desc: the analyzer is the lowest layer }
            - { pkg: example.com/culprit/retrieval, desc: the analyzer is the lowest layer }
        retrieval:
          files:
            - "${config-path}/retrieval/**"
            - "!$test"
          deny:
            - { pkg: example.com/culprit/action, desc: retrieval is below the action }
        data:
          files:
            - "**/action/internal/ci/*.go"
            - "**/action/internal/diff/*.go"
            - "**/action/internal/report/*.go"
            - "!$test"
          deny:
            - { pkg: example.com/culprit/action/internal/attribution, desc: data types import no policy }
            - { pkg: example.com/culprit/action/internal/comment, desc: data types import no policy }
            - { pkg: example.com/culprit/action/internal/extract, desc: data types import no policy }
            - { pkg: example.com/culprit/action/internal/history, desc: data types import no policy }
            - { pkg: example.com/culprit/action/internal/verdict, desc: data types import no policy }
        policy:
          files:
            - "**/action/internal/attribution/*.go"
            - "**/action/internal/extract/*.go"
            - "**/action/internal/history/*.go"
            - "**/action/internal/verdict/*.go"
            - "!$test"
          deny:
            - { pkg: example.com/culprit/action/internal/comment, desc: policy does not publish }
            - { pkg: example.com/culprit/action/internal/render, desc: policy does not publish }
        provider-independent:
          files:
            - "**/action/internal/attribution/*.go"
            - "**/action/internal/ci/*.go"
            - "**/action/internal/comment/*.go"
            - "**/action/internal/diff/*.go"
            - "**/action/internal/extract/*.go"
            - "**/action/internal/history/*.go"
            - "**/action/internal/pipeline/*.go"
            - "**/action/internal/render/*.go"
            - "**/action/internal/report/*.go"
            - "**/action/internal/verdict/*.go"
            - "!$test"
          deny:
            - { pkg: example.com/culprit/action/internal/github, desc: only the entry points wire the pipeline and providers }
            - { pkg: example.com/culprit/action/internal/jenkins, desc: only the entry points wire the pipeline and providers }
            - { pkg: example.com/culprit/action/internal/pipeline, desc: only the entry points wire the pipeline and providers }
        providers:
          files:
            - "**/action/internal/githubactions/*.go"
            - "**/action/internal/jenkins/*.go"
            - "!$test"
          deny:
            - { pkg: example.com/culprit/action/internal/attribution, desc: a provider holds no policy and imports no other provider }
            - { pkg: example.com/culprit/action/internal/comment, desc: a provider holds no policy and imports no other provider }
            - { pkg: example.com/culprit/action/internal/github, desc: a provider holds no policy and imports no other provider }
            - { pkg: example.com/culprit/action/internal/history, desc: a provider holds no policy and imports no other provider }
            - { pkg: example.com/culprit/action/internal/jenkins, desc: a provider holds no policy and imports no other provider }
            - { pkg: example.com/culprit/action/internal/pipeline, desc: a provider holds no policy and imports no other provider }
            - { pkg: example.com/culprit/action/internal/verdict, desc: a provider holds no policy and imports no other provider }
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofumpt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
