# Saved scenarios must keep working. Never change this one.
format: 1
name: most keys of format 1
description: A hotword, a command and a question.
listeners: [dinkum]
keyword: alexa
engines: ["template:setting=0.9"]
hotwords:
  - {name: lights, role: hotword, at: [0.5s], utterance: lights on}
verifiers: [accept, error]
vad: adaptive
transcripts: [what time is it]
mycroft_conf: mycroft.conf
config: {fake_barge_in: false}
audio:
  - silence: 1s
  - sample: wake
  - file: ../../internal/sample/data/listener/command.flac
  - silence: 3
noise: {file: ../../internal/sample/data/noise/hiss.flac, level: -70}
inject:
  - {at: 100ms, type: mycroft.voice.is_ready, data: {}, context: {}}
turns:
  - {type: recognizer_loop:state.get, until: [recognizer_loop:state], timeout: 5s}
ignore: [mycroft.audio.play_sound]
async: [mycroft.voice.is_ready.response]
keep_gui: true
expect:
  present: [{type: mycroft.voice.is_ready.response, data: {status: true}}]
  absent: [recognizer_loop:speech.recognition.unknown]
  count: {recognizer_loop:utterance: 2}
  order:
    - {type: recognizer_loop:wakeword, after: 1s, before: 2.5s}
    - {type: recognizer_loop:record_begin, within: 0}
expect_for:
  dinkum:
    sequence:
      - {type: recognizer_loop:utterance, says: lights}
      - recognizer_loop:wakeword
      - recognizer_loop:record_begin
      - recognizer_loop:record_end
      - {type: recognizer_loop:utterance, says: what time, context: {source: audio}}
      - recognizer_loop:state.get
      - recognizer_loop:state
