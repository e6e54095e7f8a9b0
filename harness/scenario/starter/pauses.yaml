description: Short pauses do not end a command, however many there are.
listeners: [dinkum]
audio:
  - silence: 2.5s
  - sample: wake
  - sample: command # 2.1 s, with a little quiet at each end
  - sample: command
  - sample: command
  - sample: command
  - silence: 3s
inject:
  - {at: 11.2s, type: recognizer_loop:state.get} # during the last part
expect:
  present:
    - {type: recognizer_loop:state, data: {state: in_cmd}}
  count: {recognizer_loop:record_end: 1}
