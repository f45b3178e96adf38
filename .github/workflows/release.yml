# A tag such as v1.2.3 publishes the archives and images, and points the branch v1 at
# them. Nothing that is published is built from a cache.
name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
concurrency: release
permissions:
  contents: read
env:
  VERSION: ${{ github.ref_name }}
defaults:
  run:
    shell: bash
jobs:
  check:
    uses: ./.github/workflows/ci.yml

  archive:
    needs: check
    strategy:
      matrix:
        include:
          # The container keeps the binary from needing the runner's newer glibc.
          - { os: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { os: ubuntu-24.04-arm, container: "rust:1.95-bookworm" }
          - { os: macos-15 }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    env:
      MACOSX_DEPLOYMENT_TARGET: "14.0" # ONNX Runtime's
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with: { go-version-file: go.mod, cache: false }
      # In a container, the checkout belongs to another user.
      - run: git config --global --add safe.directory '*'
      - run: make test-install
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.os }}
          path: dist/*.tar.gz

  image:
    needs: check
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, suffix: amd64, cuda: 0 }
          - { os: ubuntu-24.04-arm, suffix: arm64, cuda: 0 }
          - { os: ubuntu-24.04, suffix: cuda, cuda: 1 }
    runs-on: ${{ matrix.os }}
    permissions: { contents: read, packages: write }
    env:
      CUDA: ${{ matrix.cuda }}
      SUFFIX: ${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with: { go-version-file: go.mod, cache: false }
      - run: echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}:$VERSION-$SUFFIX" >>"$GITHUB_ENV"
      - run: make test-image
      - uses: docker/login-action@v3
        with: { registry: ghcr.io, username: "${{ github.actor }}", password: "${{ github.token }}" }
      - run: docker push "$IMAGE"

  publish:
    needs: [archive, image]
    runs-on: ubuntu-latest
    permissions: { contents: write, packages: write, id-token: write, attestations: write }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with: { pattern: archive-*, path: dist, merge-multiple: true }
      - run: sha256sum -- *.tar.gz >SHA256SUMS
        working-directory: dist
      - uses: docker/login-action@v3
        with: { registry: ghcr.io, username: "${{ github.actor }}", password: "${{ github.token }}" }

      - name: Join the CPU images
        id: images
        run: |
          name=ghcr.io/${GITHUB_REPOSITORY,,}
          docker buildx imagetools create --tag "$name:$VERSION" "$name:$VERSION-amd64" "$name:$VERSION-arm64"
          digest() { docker buildx imagetools inspect "$name:$1" --format '{{json .Manifest}}' | jq -er .digest; }
          cpu=$(digest "$VERSION")
          cuda=$(digest "$VERSION-cuda")
          printf '%s\n' "name=$name" "cpu=$cpu" "cuda=$cuda" >>"$GITHUB_OUTPUT"
      - name: Check that anyone can pull them, since the runner does not log in
        env:
          NAME: ${{ steps.images.outputs.name }}
          DOCKER_CONFIG: ${{ runner.temp }}/anonymous
        run: |
          docker manifest inspect "$NAME:$VERSION" >/dev/null ||
            { echo "::error::Make the package $NAME public, and run this job again."; exit 1; }

      - uses: actions/attest-build-provenance@v3
        with: { subject-checksums: dist/SHA256SUMS }
      - uses: actions/attest-build-provenance@v3
        with:
          subject-name: ${{ steps.images.outputs.name }}
          subject-digest: ${{ steps.images.outputs.cpu }}
          push-to-registry: true
      - uses: actions/attest-build-provenance@v3
        with:
          subject-name: ${{ steps.images.outputs.name }}
          subject-digest: ${{ steps.images.outputs.cuda }}
          push-to-registry: true

      - name: Point the action at the images
        env:
          CPU: ${{ steps.images.outputs.name }}:${{ env.VERSION }}@${{ steps.images.outputs.cpu }}
          CUDA: ${{ steps.images.outputs.name }}:${{ env.VERSION }}-cuda@${{ steps.images.outputs.cuda }}
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          scripts/publish-action.sh "${VERSION%%.*}" "$CPU" "$CUDA"
      - run: gh release create "$VERSION" --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
