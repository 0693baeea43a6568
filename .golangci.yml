version: "2"
run:
  build-tags: [languages]
linters:
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - misspell
    - modernize
    - nilerr
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usetesting
  settings:
    revive:
      enable-default-rules: true
  exclusions:
    rules:
      # An assertion, which returns the refusal that it has checked.
      - linters: [errcheck]
        path: _test\.go
        source: '^\s*refused\('
      # GORM's convention needs no comment.
      - linters: [revive]
        text: 'exported method \w+\.TableName should have comment'
    presets:
      - std-error-handling
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/nexus/nexus]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
