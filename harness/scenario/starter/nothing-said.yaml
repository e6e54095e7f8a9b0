description: A recording of silence ends by itself, and is not sent as an utterance.
listeners: [dinkum, classic]
audio:
  - silence: 8s
inject:
  - {at: 2.5s, type: mycroft.mic.listen}
expect:
  order: [recognizer_loop:record_begin, recognizer_loop:record_end]
  count:
    recognizer_loop:utterance: 0
expect_for:
  dinkum:
    present: [recognizer_loop:speech.recognition.unknown]
