description: The listener answers for its microphone and its state, in the caller's session.
turns:
  - type: mycroft.mic.get_status
    context: {session: {session_id: piwwbench}}
    until: mycroft.mic.get_status.response
  - type: recognizer_loop:state.get
    until: recognizer_loop:state
expect:
  order:
    - {type: mycroft.mic.get_status.response, data: {muted: false}}
    - {type: recognizer_loop:state, data: {mode: wakeword}, context: {session: {session_id: piwwbench}}}
