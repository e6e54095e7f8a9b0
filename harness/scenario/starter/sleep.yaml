description: Leaving sleep is announced, and the listener then takes a command.
audio:
  - silence: 2.5s
  - sample: wake
  - sample: command
  - silence: 3s
inject:
  - {at: 0.5s, type: recognizer_loop:sleep}
  - {at: 1.5s, type: recognizer_loop:wake_up}
expect:
  order: [mycroft.awoken, recognizer_loop:wakeword, recognizer_loop:utterance]
