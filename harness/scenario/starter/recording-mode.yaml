description: Recording mode begins and ends on request, and transcribes nothing.
audio:
  - silence: 1.5s
  - sample: command
  - silence: 2.5s
inject:
  # The name is in a folder that does not exist, so a real device logs an error and saves nothing.
  - {at: 0.5s, type: recognizer_loop:state.set, data: {state: recording, recording_name: piwwbench-unsaved/recording}}
  - {at: 4.5s, type: recognizer_loop:record_stop}
expect:
  order: [recognizer_loop:record_begin, recognizer_loop:record_end]
  count:
    recognizer_loop:utterance: 0
