description: A muted listener does not wake.
listeners: [dinkum, classic]
audio:
  - silence: 2.5s
  - sample: wake
  - silence: 1.5s
inject:
  - {at: 0.5s, type: mycroft.mic.mute}
expect:
  absent: [recognizer_loop:wakeword, recognizer_loop:record_begin]
