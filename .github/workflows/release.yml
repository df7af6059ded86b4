# Releases the version in package.json from the head of main.
name: Release

on:
  workflow_dispatch:

concurrency:
  group: release

permissions:
  contents: read

jobs:
  # Among the rest, this checks that dist/ is what the source builds.
  check:
    if: github.ref == 'refs/heads/main'
    uses: ./.github/workflows/ci.yml

  release:
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write # To push the tags and publish the release.
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - name: Tag and publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          tag=$(bash .ci/tag)
          gh release create "$tag" --verify-tag --generate-notes
