# Copy to .github/workflows/. Keeps one comment on each pull request up to date.
#
# A hosted runner cannot reach the hosts, so this plans in manifest mode and needs
# no SSH key. It needs the state backend's credentials, the package, and the
# provider: set the variables CARGOSHIP_URL and CARGOSHIP_SHA256 to its linux_amd64.zip.
# A committed .terraform.lock.hcl must have that platform; see `tofu providers lock`.
name: Cluster preview

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: preview-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash # with pipefail

jobs:
  preview:
    # A fork's pull request gets no secrets, and cannot be commented on.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    env:
      CARGOSHIP_DRIFT_DETECTION: manifest
      TF_INPUT: "0"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: opentofu/setup-opentofu@v1
        with:
          tofu_version: 1.11.5
          tofu_wrapper: false

      - name: Install the provider
        env:
          URL: ${{ vars.CARGOSHIP_URL }}
          SHA256: ${{ vars.CARGOSHIP_SHA256 }}
        run: |
          # The archive stays whole, since a lock file has the checksum of all that is in it.
          name=${URL%%\?*}
          archive=$HOME/.terraform.d/plugins/terraform.local/cargoship/cargoship/${name##*/}
          curl -fsSL --create-dirs -o "$archive" "$URL"
          echo "$SHA256  $archive" | sha256sum --check
          unzip -p "$archive" 'terraform-provider-cargoship_v*' | install -D /dev/stdin "$RUNNER_TEMP/bin/terraform-provider-cargoship"
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"

      - name: Plan
        run: |
          tofu init
          tofu plan -lock=false -out=tfplan

      - name: Summarise
        run: |
          # The plan's JSON does not say which mode made it, so the comment has to.
          printf '> Hosts were not compared: this plan was made in manifest mode.\n\n' >summary.md
          tofu show -json tfplan | terraform-provider-cargoship plan-summary >>summary.md

      - name: Comment
        # After a failure too, so that an earlier summary does not stand for this commit.
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
          STATUS: ${{ job.status }}
        run: |
          if [ "$STATUS" != success ]; then
            echo '### The plan failed. See the log of the workflow.' >summary.md
          fi
          export MARKER='<!-- cargoship preview -->'
          printf '\nFor %s.\n\n%s\n' "$COMMIT" "$MARKER" >>summary.md
          issues=repos/$GITHUB_REPOSITORY/issues
          id=$(gh api --paginate "$issues/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | contains(env.MARKER))) | .id' | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@summary.md
          else
            gh api --silent "$issues/$NUMBER/comments" --field body=@summary.md
          fi

      - name: Stop removals
        run: tofu show -json tfplan | terraform-provider-cargoship plan-summary --fail-on removal >/dev/null
