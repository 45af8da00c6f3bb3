#!/bin/sh
# Usage: docs.sh write|check TOFU PROVIDER
# Generates docs/ from templates/, examples/, the provider's schema and the catalogue of problems, or fails if docs/ is stale.
set -eu
mode=$1 tofu=$2 provider=$3
export TF_CLI_CONFIG_FILE=/dev/null
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

plugin=$work/mirror/terraform.local/cargoship/cargoship/0.0.1/$(go env GOOS)_$(go env GOARCH)
mkdir -p "$plugin" "$work/module"
cp "$provider" "$plugin/terraform-provider-cargoship"
cp examples/provider/provider.tf "$work/module"
"$tofu" -chdir="$work/module" init -plugin-dir="$work/mirror" >/dev/null
"$tofu" -chdir="$work/module" providers schema -json >"$work/full.json"
# tfplugindocs knows a provider by its short name only.
sed 's|"terraform.local/cargoship/cargoship"|"cargoship"|' "$work/full.json" >"$work/schema.json"

cp -R templates examples "$work"
go tool -modfile=tools/docs.mod tfplugindocs generate --provider-dir "$work" --provider-name cargoship --providers-schema "$work/schema.json" >/dev/null
go run ./tools/problems >"$work/docs/guides/problems.md"

if [ "$mode" = write ]; then
	rm -rf docs
	cp -R "$work/docs" docs
elif ! diff -ru docs "$work/docs"; then
	echo 'docs/ is generated, and is stale. Make your edit in templates/, examples/, the schema or internal/problem, and run make docs.' >&2
	exit 1
fi
