description: A skill's request starts a recording without the wake word.
listeners: [dinkum, classic]
audio:
  - silence: 3.5s
  - sample: command
  - silence: 3s
inject:
  - {at: 2.5s, type: mycroft.mic.listen}
expect:
  order: [recognizer_loop:record_begin, recognizer_loop:record_end, recognizer_loop:utterance]
  count:
    recognizer_loop:wakeword: 0
  stt_audio: [{at_least: 1.7s, at_most: 4.5s}]
