description: Speech without the wake word is not recorded.
listeners: [dinkum, simple, classic]
audio:
  - silence: 2.5s
  - sample: command
  - silence: 2s
expect:
  absent: [recognizer_loop:wakeword, recognizer_loop:record_begin, recognizer_loop:utterance]
