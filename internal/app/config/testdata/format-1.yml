# Every key of format 1 as first released. Later releases must go on reading this file: do not edit it.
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
jobs:
  - name: nightly
    schedule: "30 3 * * *"
    bench:
      keyword: alexa
      positives: data/alexa
      background: [data/speech, /srv/podcasts]
      noise: data/noise
      snr: [10, 0]
      engines: [pocketsphinx]
      max_settings: 3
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
gpio:
  led: GPIO17
  detection: GPIO27
  button: GPIO22
