description: The listener hears the wake word again after a command.
listeners: [dinkum, simple, classic]
audio:
  - silence: 2.5s
  - sample: wake
  - sample: command
  - silence: 5s
  - sample: wake
  - sample: command
  - silence: 3s
expect:
  count:
    recognizer_loop:wakeword: 2
    recognizer_loop:record_begin: 2
    recognizer_loop:record_end: 2
    recognizer_loop:utterance: 2
  stt_audio: [{at_least: 1.5s}, {at_least: 1.5s}]
