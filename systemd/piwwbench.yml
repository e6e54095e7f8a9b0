# The appliance's configuration; see /usr/share/doc/piwwbench/docs/serve.md.
# As it comes, it opens no microphone, runs nothing unasked and serves this machine only.
# After a change: sudo systemctl restart piwwbench
format: 1
state_dir: /var/lib/piwwbench
web:
  listen_address: 127.0.0.1:9874
jobs:
  # sudo piwwbench jobs start cost --wait
  - name: cost
    profile: {keyword: alexa}

# watch:
#   keyword: alexa
#   engines: [pocketsphinx, snowboy, porcupine]
#   # A part of its name in "piwwbench listen --devices". This fits a ReSpeaker HAT; for a USB microphone, write "usb".
#   microphone: {device: seeed}

# A ReSpeaker 2-Mics HAT has its button on GPIO17, so never make that pin an output. GPIO12 and GPIO13 are on its Grove port.
# gpio: {button: GPIO17, led: GPIO12, detection: GPIO13}
