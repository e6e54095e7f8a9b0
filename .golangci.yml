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
      # Imports run one way: cmd -> app -> harness -> {engines, metrics} -> audio -> leaf packages. Each rule
      # names a layer's folders, and what lies above them. A folder under internal that none names is a leaf.
      rules:
        leaves:
          files:
            - "${config-path}/internal/**"
            - "!${config-path}/internal/{mic,pace,acoustic,inspect,worker,install,report,detect,voice,wakeword,watch,record,job,app,testenv,bustest}/**"
            - "!$test"
          deny:
            - pkg: github.com/piwwbench/piwwbench/audio
            - pkg: github.com/piwwbench/piwwbench/audio/mic
            - pkg: github.com/piwwbench/piwwbench/audio/pace
            - pkg: github.com/piwwbench/piwwbench/audio/mic
            - pkg: github.com/piwwbench/piwwbench/cmd/piwwbench/internal/inspect
            - pkg: github.com/piwwbench/piwwbench/engines
            - pkg: github.com/piwwbench/piwwbench/engines/worker
            - pkg: github.com/piwwbench/piwwbench/engines/install
            - pkg: github.com/piwwbench/piwwbench/metrics
            - pkg: github.com/piwwbench/piwwbench/metrics/report
            - pkg: github.com/piwwbench/piwwbench/harness
            - pkg: github.com/piwwbench/piwwbench/harness/detect
            - pkg: github.com/piwwbench/piwwbench/harness/watch/voice
            - pkg: github.com/piwwbench/piwwbench/harness/listener/wakeword
            - pkg: github.com/piwwbench/piwwbench/harness/watch
            - pkg: github.com/piwwbench/piwwbench/cmd/piwwbench/internal/record
            - pkg: github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options
            - pkg: github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance
        audio:
          files:
            - "${config-path}/{audio,audio/mic,audio/pace,audio/mic,cmd/piwwbench/internal/inspect}/**"
            - "!$test"
          deny:
            - pkg: github.com/piwwbench/piwwbench/engines
            - pkg: github.com/piwwbench/piwwbench/engines/worker
            - pkg: github.com/piwwbench/piwwbench/engines/install
            - pkg: github.com/piwwbench/piwwbench/metrics
            - pkg: github.com/piwwbench/piwwbench/metrics/report
            - pkg: github.com/piwwbench/piwwbench/harness
            - pkg: github.com/piwwbench/piwwbench/harness/detect
            - pkg: github.com/piwwbench/piwwbench/harness/watch/voice
            - pkg: github.com/piwwbench/piwwbench/harness/listener/wakeword
            - pkg: github.com/piwwbench/piwwbench/harness/watch
            - pkg: github.com/piwwbench/piwwbench/cmd/piwwbench/internal/record
            - pkg: github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options
            - pkg: github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance
        engines:
          files:
            - "${config-path}/{engines,engines/worker,engines/install}/**"
            - "!$test"
          deny:
            - pkg: github.com/piwwbench/piwwbench/metrics
            - pkg: github.com/piwwbench/piwwbench/metrics/report
            - pkg: github.com/piwwbench/piwwbench/harness
            - pkg: github.com/piwwbench/piwwbench/harness/detect
            - pkg: github.com/piwwbench/piwwbench/harness/watch/voice
            - pkg: github.com/piwwbench/piwwbench/harness/listener/wakeword
            - pkg: github.com/piwwbench/piwwbench/harness/watch
            - pkg: github.com/piwwbench/piwwbench/cmd/piwwbench/internal/record
            - pkg: github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options
            - pkg: github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance
        metrics:
          files:
            - "${config-path}/{metrics,metrics/report}/**"
            - "!$test"
          deny:
            - pkg: github.com/piwwbench/piwwbench/engines
            - pkg: github.com/piwwbench/piwwbench/engines/worker
            - pkg: github.com/piwwbench/piwwbench/engines/install
            - pkg: github.com/piwwbench/piwwbench/harness
            - pkg: github.com/piwwbench/piwwbench/harness/detect
            - pkg: github.com/piwwbench/piwwbench/harness/watch/voice
            - pkg: github.com/piwwbench/piwwbench/harness/listener/wakeword
            - pkg: github.com/piwwbench/piwwbench/harness/watch
            - pkg: github.com/piwwbench/piwwbench/cmd/piwwbench/internal/record
            - pkg: github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options
            - pkg: github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance
        harness:
          files:
            - "${config-path}/{harness,harness/detect,harness/watch/voice,harness/listener/wakeword,harness/watch,cmd/piwwbench/internal/record}/**"
            - "!$test"
          deny:
            - pkg: github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options
            - pkg: github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance
  exclusions:
    rules:
      # A deferred Close is of something that was only read. Writers check theirs.
      - linters: [errcheck]
        source: '^\s*defer .*(Close|RemoveAll)\('
formatters:
  enable: [gofmt]
