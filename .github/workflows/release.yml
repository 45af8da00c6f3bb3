# Drafts a release for a tag such as v0.1.0. It needs the secret GPG_PRIVATE_KEY: an
# armoured RSA key without a passphrase. The variable SOURCE is the provider's registry address.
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
          go-version: "1.26"
          check-latest: true
          cache: false
      - name: Build and sign
        env:
          KEY: ${{ secrets.GPG_PRIVATE_KEY }}
          SOURCE: ${{ vars.SOURCE || 'terraform.local/cargoship/cargoship' }}
        run: |
          printenv KEY | gpg --batch --import
          fingerprint=$(gpg --list-secret-keys --with-colons | awk -F: '$1 == "fpr" { print $10; exit }')
          make dist VERSION="${GITHUB_REF_NAME#v}" SIGNING_KEY="${fingerprint:?}"
      - name: Draft
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." dist/*/*/*/*
