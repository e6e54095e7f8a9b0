---
# Copy this to inventory.yml. docs/deploy.md describes the variables.
piwwbench:
  hosts:
    kitchen:
      ansible_host: 192.0.2.11
    hall:
      ansible_host: 192.0.2.12
  vars:
    ansible_user: pi
    piwwbench_config:
      watch:
        keyword: alexa
        engines: [porcupine, "snowboy:setting=0.6"]
        # A part of its name in "arecord -l" on the device. A Pi's default sound card has no input.
        # This fits a ReSpeaker HAT, such as seeed-2mic-voicecard. For a USB microphone, write "usb".
        microphone: {device: seeed}
      # A ReSpeaker 2-Mics HAT has its button on GPIO17, so never make that pin an output. GPIO12 and GPIO13 are on its Grove port.
      # gpio: {button: GPIO17, led: GPIO12, detection: GPIO13}
      jobs:
        - name: cost
          schedule: "@every 6h"
          profile: {}
        - name: regression
          schedule: "@daily"
          check: {}
        # With piwwbench_datasets as below:
        # - name: nightly
        #   schedule: "30 3 * * *"
        #   bench:
        #     keyword: alexa
        #     positives: /var/lib/piwwbench/datasets/alexa
        #     background: /var/lib/piwwbench/datasets/speech
    # piwwbench_datasets:
    #   alexa: ~/recordings/alexa
    #   speech: ~/recordings/LibriSpeech/test-clean
