version: "2"

run:
  build-tags: [lab]
  allow-serial-runners: true

linters:
  default: standard
  enable: [errorlint, misspell, revive]
  settings:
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
