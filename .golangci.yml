version: "2"
run:
  build-tags: [system, acceptance, upstream]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    errcheck:
      # Writes to a terminal, a buffer or a hash.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      # Imports run one way: cmd -> harness -> {engines, metrics} -> audio -> internal.
      rules:
        ground:
          files: ["${config-path}/internal/**", "!$test", "!${config-path}/internal/test/**"]
          deny:
            - pkg: github.com/piwwbench/piwwbench/audio
            - pkg: github.com/piwwbench/piwwbench/engines
            - pkg: github.com/piwwbench/piwwbench/metrics
            - pkg: github.com/piwwbench/piwwbench/harness
        audio:
          files: ["${config-path}/audio/**", "!$test"]
          deny:
            - pkg: github.com/piwwbench/piwwbench/engines
            - pkg: github.com/piwwbench/piwwbench/metrics
            - pkg: github.com/piwwbench/piwwbench/harness
        engines:
          files: ["${config-path}/engines/**", "!$test"]
          # The same trigger rules apply as an engine listens, and when its stored scores are read.
          list-mode: lax
          allow: [github.com/piwwbench/piwwbench/metrics/trigger]
          deny:
            - pkg: github.com/piwwbench/piwwbench/metrics
            - pkg: github.com/piwwbench/piwwbench/harness
        metrics:
          files: ["${config-path}/metrics/**", "!$test"]
          deny:
            - pkg: github.com/piwwbench/piwwbench/engines
            - pkg: github.com/piwwbench/piwwbench/harness
  exclusions:
    rules:
      # A deferred Close is of something that was only read. Writers check theirs.
      - linters: [errcheck]
        source: '^\s*defer .*(Close|RemoveAll)\('
formatters:
  enable: [gofmt]
