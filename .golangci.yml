version: "2"
run:
  build-tags: [e2e]
  timeout: 30m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errname
    - errorlint
    - gochecknoglobals
    - gochecknoinits
    - gocognit
    - gocritic
    - gosec
    - intrange
    - misspell
    - modernize
    - nilerr
    - nilnil
    - noctx
    - nolintlint
    - revive
    - testifylint
    - thelper
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        # Messages to a terminal, and text gathered in memory.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocognit:
      min-complexity: 30
    gosec:
      excludes:
        # A CLI reads the files, runs the programs and fetches the URLs that its user names.
        - G204
        - G304
        - G702
        - G703
        - G704
      config:
        # Bundles are made to be committed and shared.
        G301: "0755"
        G302: "0644"
        G306: "0644"
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # Closing what was only read, and removing what was only temporary.
      - linters: [errcheck]
        source: '^\s*defer (\S+\.Close\(\)|os\.RemoveAll\(\w+\))$'
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/aicr-bundler/aicr]
