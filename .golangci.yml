version: "2"

run:
  build-tags: [lab]
  allow-serial-runners: true

linters:
  default: standard
  enable: [depguard, errorlint, lll, misspell, revive]
  settings:
    lll:
      line-length: 160
    depguard:
      rules:
        # Imports point down this list of layers. Each rule keeps one layer from
        # all of internal/ except itself and those above it, so a new package
        # starts at the bottom, beside problem, redact, values and yamldoc.
        layer-1-cli:
          files: ["**/internal/**", "!**/internal/cli/**"]
          deny:
            - pkg: terraform-provider-cargoship/provider
            - pkg: terraform-provider-cargoship/internal/cli
        layer-2-engine:
          files: ["**/internal/**", "!**/internal/{cli,engine}/**"]
          deny:
            - pkg: terraform-provider-cargoship/internal/engine
        layer-3-importer:
          files: ["**/internal/**", "!**/internal/{cli,engine,importer,inventory,report,scaffold}/**"]
          deny:
            - pkg: terraform-provider-cargoship/internal/importer
            - pkg: terraform-provider-cargoship/internal/inventory
            - pkg: terraform-provider-cargoship/internal/report
            - pkg: terraform-provider-cargoship/internal/scaffold
        layer-4-plan:
          files: ["**/internal/**", "!**/internal/{cli,engine,importer,inventory,report,scaffold,plan}/**"]
          deny:
            - pkg: terraform-provider-cargoship/internal/plan
        layer-5-prepare:
          files: ["**/internal/**", "!**/internal/{cli,engine,importer,inventory,report,scaffold,plan,prepare}/**"]
          deny:
            - pkg: terraform-provider-cargoship/internal/prepare
        layer-6-distro:
          files: ["**/internal/**", "!**/internal/{cli,engine,importer,inventory,report,scaffold,plan,prepare,distro}/**"]
          deny:
            - pkg: terraform-provider-cargoship/internal/distro
        layer-7-run:
          files: ["**/internal/**", "!**/internal/{cli,engine,importer,inventory,report,scaffold,plan,prepare,distro,run,bundle}/**"]
          deny:
            - pkg: terraform-provider-cargoship/internal/run
            - pkg: terraform-provider-cargoship/internal/bundle
        layer-8-step:
          files: ["**/internal/**", "!**/internal/{cli,engine,importer,inventory,report,scaffold,plan,prepare,distro,run,bundle,step}/**"]
          deny:
            - pkg: terraform-provider-cargoship/internal/step
        layer-9-host:
          files: ["**/internal/**", "!**/internal/{cli,engine,importer,inventory,report,scaffold,plan,prepare,distro,run,bundle,step,host}/**"]
          deny:
            - pkg: terraform-provider-cargoship/internal/host
        layer-10-survey:
          files: ["**/internal/**", "!**/internal/{cli,engine,importer,inventory,report,scaffold,plan,prepare,distro,run,bundle,step,host,survey}/**"]
          deny:
            - pkg: terraform-provider-cargoship/internal/survey
        layer-11-record:
          files: ["**/internal/**", "!**/internal/{cli,engine,importer,inventory,report,scaffold,plan,prepare,distro,run,bundle,step,host,survey,backup,record,cluster,remote}/**"]
          deny:
            - pkg: terraform-provider-cargoship/internal/backup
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
          files: ["**/internal/plan/**", "!$test"]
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
      # A test may drive its package with the real ones above it.
      - linters: [depguard]
        path: _test\.go$
        text: from list 'layer-
      # The interface documents them once.
      - linters: [revive]
        path: ^internal/step/
        text: exported method \w+\.(Kind|Effects|Note|Run|Traits) should
      # These hold tables of cases, and a schema's descriptions.
      - linters: [lll]
        path: _test\.go$|^(provider|lab|tools)/

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
