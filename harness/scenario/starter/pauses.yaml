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
expect:
  order:
    - recognizer_loop:record_begin
    - {type: recognizer_loop:record_end, after: 11s}
