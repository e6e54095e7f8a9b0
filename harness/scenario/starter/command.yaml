description: The wake word and a command give the whole sequence, once.
listeners: [dinkum, simple, classic]
audio:
  - silence: 2.5s # the classic listener calibrates first
  - sample: wake
  - sample: command
  - silence: 3s
expect:
  stt_audio: [{at_least: 1.5s}] # the command is not trimmed away
expect_for:
  dinkum: &usual
    order: [recognizer_loop:wakeword, recognizer_loop:record_begin, recognizer_loop:record_end, recognizer_loop:utterance]
  classic: *usual
  simple:
    order: [recognizer_loop:wakeword, recognizer_loop:record_begin, recognizer_loop:utterance, recognizer_loop:record_end]
