# Server-side configuration: atlantis server --repo-config=repos.yaml --default-tf-distribution=opentofu
#
# The server reaches the hosts, so its plans are live. It needs their SSH key, the
# package, and the provider both as a plugin and on its PATH.
repos:
  - id: github.com/example/clusters
    workflow: cargoship
    apply_requirements: [approved, mergeable]

workflows:
  cargoship:
    plan:
      steps:
        - init
        - plan
        # Writes the plan's JSON to $SHOWFILE.
        - show
        # Atlantis adds what this prints to its comment, and reports the plan as failed if a host was not observed.
        - run: terraform-provider-cargoship plan-summary --fail-on unreachable "$SHOWFILE"
