# Format 1 as first released, with every key but tap.process, which cannot go with tap.unit.
# Later releases must go on reading this file: do not edit it.
format: 1
state_dir: state
max_runs_size: 1.5GB
web:
  listen_address: "127.0.0.1:9000"
  config_file: web.yml
watch:
  keyword: alexa
  engines:
    - snowboy:setting=0.5,model=models/alexa.umdl
    - porcupine
  microphone:
    device: respeaker
    backend: alsa
    channel: 2
    rate: 48000
  replay: []
  unpaced: false
  engine_timeout: 10s
  save_detections: 20
  listener:
    kind: dinkum
    engine: openwakeword:model=models/alexa.onnx
    verifiers: porcupine
    stt: pocketsphinx
    mycroft_conf: mycroft.conf
    bus: ws://127.0.0.1:8182/core
tap:
  bus: ws://127.0.0.1:8183/core
  unit: ovos-listener.service
jobs:
  - name: nightly
    schedule: "30 3 * * *"
    bench:
      keyword: alexa
      positives: data/alexa
      background: [data/speech, /srv/podcasts]
      noise: data/noise
      negatives: data/alexis
      exclude_words: [alexis, alex]
      min_up_votes: 3
      max_down_votes: 1
      hours: 2.5
      max_unusable: 10%
      playable: 4
      snr: [10, 0]
      engines: [pocketsphinx]
      max_settings: 3
      sweep: targeted
      no_refine: true
      targets: [0.5, 1]
      seed: 7
      tail: 1500ms
      jobs: 2
      engine_timeout: 1m
      no_profile: true
      acoustic: true
      speaker: headphones
      microphone:
        device: usb
    baseline:
      run: baselines/v1
      target: 0.5
      cost_margin: 25%
      no_cost: true
  - name: loops
    bench:
      listeners: [dinkum, simple]
      mycroft_conf: mycroft.conf
  - name: cost
    schedule: "@every 6h"
    profile:
      keyword: jarvis
      engines: porcupine
      audio: data/speech
      length: 20s
      runs: 3
      paced: true
      engine_timeout: 5s
  - name: regression
    schedule: "@daily"
    check:
      scenarios: scenarios
      listeners: classic
      keyword: jarvis
      engines: microwakeword
      wake_audio: data/jarvis.wav
      mycroft_conf: mycroft.conf
      engine_timeout: 7s
      bus: ws://127.0.0.1:8184/core
      speaker: loudspeaker
      mic_folder: heard
      settle: 2s
gpio:
  led: GPIO17
  detection: GPIO27
  button: GPIO22
