version: "2"
run:
  build-tags: [system, acceptance]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    errcheck:
      # Writes to a terminal, a buffer or a hash.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      # Imports run one way: cmd -> internal/app -> harness -> {engines, metrics} -> audio.
      rules:
        audio:
          files: ["**/audio/**", "!$test"]
          deny:
            - pkg: github.com/piwwbench/piwwbench/engines
            - pkg: github.com/piwwbench/piwwbench/metrics
            - pkg: github.com/piwwbench/piwwbench/harness
        engines:
          files: ["**/engines/**", "!$test"]
          deny:
            - pkg: github.com/piwwbench/piwwbench/metrics
            - pkg: github.com/piwwbench/piwwbench/harness
        metrics:
          files: ["**/metrics/**", "!$test"]
          deny:
            - pkg: github.com/piwwbench/piwwbench/engines
            - pkg: github.com/piwwbench/piwwbench/harness
        harness:
          files: ["**/harness/**", "!$test"]
          deny:
            - pkg: github.com/piwwbench/piwwbench/internal/app
            - pkg: github.com/piwwbench/piwwbench/internal/job
  exclusions:
    rules:
      # A deferred Close is of something that was only read. Writers check theirs.
      - linters: [errcheck]
        source: '^\s*defer .*(Close|RemoveAll)\('
formatters:
  enable: [gofmt]
