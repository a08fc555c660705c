version: "2"
linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - durationcheck
    - errorlint
    - godox
    - misspell
    - nilnesserr
    - reassign
    - unconvert
    - wastedassign
  settings:
    misspell:
      mode: restricted
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Messages repeat PostgreSQL's wording, capitals included.
      - linters: [staticcheck]
        text: ST1005
formatters:
  enable:
    - gofmt
