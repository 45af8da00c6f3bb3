#!/bin/sh
# Usage: check-release.sh GORELEASER
# goreleaser checks a configuration only in a repository with a remote, which a checkout may lack.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp .goreleaser.yaml "$work"
cd "$work"
git init -q
git remote add origin https://git.example.com/cargoship/terraform-provider-cargoship.git
"$1" check
