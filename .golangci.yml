version: "2"

run:
  build-tags: [lab]
  allow-serial-runners: true

linters:
  default: standard
  enable: [depguard, errorlint, misspell, revive]
  settings:
    depguard:
      rules:
        # Imports point down this list of layers. Each rule keeps one layer from
        # all of internal/ except itself and those above it, so a new package
        # starts at the bottom, beside redact, systemd, values and yamldoc.
        layer-1-front-ends:
          files:
            - "**/internal/**"
            - "!**/internal/cli/**"
          deny:
            - pkg: terraform-provider-cargoship/provider
            - pkg: terraform-provider-cargoship/internal/cli
        layer-2-documents:
          files:
            - "**/internal/**"
            - "!**/internal/{cli,importer,inventory,receipt,scaffold,summary}/**"
          deny:
            - pkg: terraform-provider-cargoship/internal/importer
            - pkg: terraform-provider-cargoship/internal/inventory
            - pkg: terraform-provider-cargoship/internal/report/receipt
            - pkg: terraform-provider-cargoship/internal/scaffold
            - pkg: terraform-provider-cargoship/internal/report/summary
        layer-3-engine:
          files:
            - "**/internal/**"
            - "!**/internal/{cli,importer,inventory,receipt,scaffold,summary,engine}/**"
          deny:
            - pkg: terraform-provider-cargoship/internal/engine
        layer-4-phase:
          files:
            - "**/internal/**"
            - "!**/internal/{cli,importer,inventory,receipt,scaffold,summary,engine,phase}/**"
          deny:
            - pkg: terraform-provider-cargoship/internal/phase
        layer-5-drift:
          files:
            - "**/internal/**"
            - "!**/internal/{cli,importer,inventory,receipt,scaffold,summary,engine,phase,drift}/**"
          deny:
            - pkg: terraform-provider-cargoship/internal/drift
        layer-6-prepare:
          files:
            - "**/internal/**"
            - "!**/internal/{cli,importer,inventory,receipt,scaffold,summary,engine,phase,drift,prepare,firewall}/**"
          deny:
            - pkg: terraform-provider-cargoship/internal/prepare
            - pkg: terraform-provider-cargoship/internal/prepare/firewall
        layer-7-distro:
          files:
            - "**/internal/**"
            - "!**/internal/{cli,importer,inventory,receipt,scaffold,summary,engine,phase,drift,prepare,firewall,distro}/**"
          deny:
            - pkg: terraform-provider-cargoship/internal/distro
        layer-8-facts:
          files:
            - "**/internal/**"
            - "!**/internal/{cli,importer,inventory,receipt,scaffold,summary,engine,phase,drift,prepare,firewall,distro,facts,bundle}/**"
          deny:
            - pkg: terraform-provider-cargoship/internal/facts
            - pkg: terraform-provider-cargoship/internal/bundle
        layer-9-model:
          files:
            - "**/internal/**"
            - "!**/internal/{cli,importer,inventory,receipt,scaffold,summary,engine,phase,drift,prepare,firewall,distro,facts,bundle,step,record,cluster,remote}/**"
          deny:
            - pkg: terraform-provider-cargoship/internal/step
            - pkg: terraform-provider-cargoship/internal/record
            - pkg: terraform-provider-cargoship/internal/cluster
            - pkg: terraform-provider-cargoship/internal/remote

        plugin-stays-in-provider:
          files: ["**/internal/**", "**/lab/**"]
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-
              desc: only provider/ speaks the plugin protocol
        lab-is-for-tests:
          files: ["!$test", "!**/lab/**"]
          deny:
            - pkg: terraform-provider-cargoship/lab
              desc: test hosts and stand-ins are no part of the product
        planning-is-pure:
          files: ["**/internal/{phase,drift}/**", "!$test"]
          deny:
            - pkg: os
              desc: a plan is made from its input alone
            - pkg: net$
              desc: a plan is made from its input alone
            - pkg: net/http
              desc: a plan is made from its input alone
            - pkg: terraform-provider-cargoship/internal/distro/
              desc: ask the Distro that engine picked
            - pkg: terraform-provider-cargoship/internal/bundle/
              desc: a plan is given a package that is already open
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
  exclusions:
    rules:
      # Code that writes a file checks its Close; elsewhere there is nothing to do about the error.
      - linters: [errcheck]
        text: Error return value of .*\.Close. is not checked

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
