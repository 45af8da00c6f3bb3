# Drafts a release for a tag such as v0.1.0. It needs the secret GPG_PRIVATE_KEY: an
# armoured key without a passphrase. The variable SOURCE is the provider's registry address.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  release:
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache: false
      - name: Import the signing key
        env:
          KEY: ${{ secrets.GPG_PRIVATE_KEY }}
        run: printenv KEY | gpg --batch --import
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ github.token }}
          SOURCE: ${{ vars.SOURCE || 'terraform.local/cargoship/cargoship' }}
