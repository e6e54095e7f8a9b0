# Each device is named after its case. Those that an alert does not list must stay quiet.
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: device down
    interval: 1m
    input_series:
      - {series: 'up{job="piwwbench", device="dead"}', values: 0x10}
      - {series: 'up{job="piwwbench", device="rebooting"}', values: 1x7 0 0 0}
      - {series: 'up{job="node", device="foreign"}', values: 0x10}
    alert_rule_test:
      - alertname: PiwwbenchDeviceDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: piwwbench, device: dead}
            exp_annotations:
              summary: 'dead does not answer. Check its power and network, then "systemctl status piwwbench".'

  - name: throttling
    interval: 1m
    input_series:
      - {series: 'piwwbench_board_throttled{device="hot", reason="throttled"}', values: 0x10 1 0x20}
      - {series: 'piwwbench_board_throttled_since_boot{device="hot", reason="throttled"}', values: 0x10 1x20}
      - {series: 'piwwbench_board_throttled{device="dip", reason="under_voltage"}', values: 0x30}
      - {series: 'piwwbench_board_throttled_since_boot{device="dip", reason="under_voltage"}', values: 0x10 1x20}
      - {series: 'piwwbench_board_throttled_since_boot{device="long-ago", reason="under_voltage"}', values: 1x30}
    alert_rule_test:
      - alertname: PiwwbenchThrottled
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, device: hot, reason: throttled}
            exp_annotations:
              summary: 'hot is held back (throttled), which spoils its cost figures. Check its cooling and power supply.'
          - exp_labels: {severity: warning, device: dip, reason: under_voltage}
            exp_annotations:
              summary: 'dip is held back (under_voltage), which spoils its cost figures. Change its power supply or cable.'
      - alertname: PiwwbenchThrottled
        eval_time: 30m

  - name: dips between scrapes
    interval: 1m
    input_series:
      - {series: 'piwwbench_board_throttle_events_total{device="dips-again", reason="under_voltage"}', values: 3x10 4x20}
      - {series: 'piwwbench_board_throttled{device="dips-again", reason="under_voltage"}', values: 0x30}
      - {series: 'piwwbench_board_throttled_since_boot{device="dips-again", reason="under_voltage"}', values: 1x30}
      - {series: 'piwwbench_board_throttle_events_total{device="dipped-at-boot", reason="under_voltage"}', values: _x12 1x18}
      - {series: 'process_start_time_seconds{job="piwwbench", device="dipped-at-boot"}', values: _x12 700x18}
      - {series: 'piwwbench_board_throttle_events_total{device="long-ago", reason="under_voltage"}', values: _x12 5x18}
      - {series: 'process_start_time_seconds{job="piwwbench", device="long-ago"}', values: _x12 0x18}
      - {series: 'piwwbench_board_throttle_events_total{device="restarted", reason="under_voltage"}', values: 5x11 0x18}
      - {series: 'process_start_time_seconds{job="piwwbench", device="restarted"}', values: 0x11 700x18}
    alert_rule_test:
      - alertname: PiwwbenchThrottled
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, device: dips-again, reason: under_voltage}
            exp_annotations:
              summary: 'dips-again is held back (under_voltage), which spoils its cost figures. Change its power supply or cable.'
          - exp_labels: {severity: warning, device: dipped-at-boot, reason: under_voltage}
            exp_annotations:
              summary: 'dipped-at-boot is held back (under_voltage), which spoils its cost figures. Change its power supply or cable.'
      - alertname: PiwwbenchThrottled
        eval_time: 30m

  - name: microphone
    interval: 1m
    input_series:
      - {series: 'piwwbench_input_up{device="unplugged", source="microphone"}', values: 0x10}
      - {series: 'piwwbench_watch_paused{device="unplugged"}', values: 0x10}
      - {series: 'piwwbench_input_up{device="measuring", source="microphone"}', values: 0x10}
      - {series: 'piwwbench_watch_paused{device="measuring"}', values: 1x10}
      - {series: 'piwwbench_input_up{device="resuming", source="microphone"}', values: 0x10}
      - {series: 'piwwbench_watch_paused{device="resuming"}', values: 1x9 0}
      - {series: 'piwwbench_input_up{device="loose", source="microphone"}', values: 1x7 0 1 1}
      - {series: 'piwwbench_input_losses_total{device="loose", source="microphone"}', values: 0+2x10}
      - {series: 'piwwbench_input_losses_total{device="replugged", source="microphone"}', values: 0x6 1x3}
      - {series: 'piwwbench_input_muted{device="muted", source="microphone"}', values: 1x10}
      - {series: 'piwwbench_input_muted{device="briefly-muted", source="microphone"}', values: 0x8 1 1}
    alert_rule_test:
      - alertname: PiwwbenchMicrophoneLost
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, device: unplugged, source: microphone}
            exp_annotations:
              summary: 'unplugged gets no audio, or keeps losing it. Plug its microphone in again, which needs no restart. If this stays, see why with "systemctl status piwwbench".'
          - exp_labels: {severity: critical, device: loose, source: microphone}
            exp_annotations:
              summary: 'loose gets no audio, or keeps losing it. Plug its microphone in again, which needs no restart. If this stays, see why with "systemctl status piwwbench".'
      - alertname: PiwwbenchMicrophoneSilent
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, device: muted, source: microphone}
            exp_annotations:
              summary: 'muted gets digital silence. Unmute the microphone, or set another channel.'

  - name: engine behind
    interval: 1m
    input_series:
      - {series: 'piwwbench_engine_up{device="dropping", engine="e", source="microphone"}', values: 1x10}
      - {series: 'piwwbench_engine_dropped_frames_total{device="dropping", engine="e", source="microphone"}', values: 0+50x10}
      - {series: 'piwwbench_engine_up{device="slow", engine="e", source="replay"}', values: 1x10}
      - {series: 'piwwbench_engine_frame_duration_seconds_sum{device="slow", engine="e", source="replay"}', values: 0+60x10}
      - {series: 'piwwbench_engine_audio_seconds_total{device="slow", engine="e", source="replay"}', values: 0+40x10}
      - {series: 'piwwbench_engine_up{device="restarted", engine="e", source="microphone"}', values: 1x10}
      - {series: 'piwwbench_engine_frame_duration_seconds_sum{device="restarted", engine="e", source="microphone"}', values: 600+30x5 0+30x4}
      - {series: 'piwwbench_engine_audio_seconds_total{device="restarted", engine="e", source="microphone"}', values: 1200+60x5 0+60x4}
      - {series: 'piwwbench_engine_dropped_frames_total{device="restarted", engine="e", source="microphone"}', values: 90x5 0x4}
      - {series: 'piwwbench_engine_up{device="many-jobs", engine="e", source="microphone"}', values: 1x10}
      - {series: 'piwwbench_engine_dropped_frames_total{device="many-jobs", engine="e", source="microphone"}', values: 0+5x10}
      - {series: 'piwwbench_watch_paused{device="many-jobs"}', values: 0 1 0 0 1 0 0 1 0 0 1}
      - {series: 'piwwbench_engine_up{device="down", engine="e", source="microphone"}', values: 0x10}
      - {series: 'piwwbench_engine_dropped_frames_total{device="down", engine="e", source="microphone"}', values: 0+750x10}
    alert_rule_test:
      - alertname: PiwwbenchEngineBehind
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, device: dropping, engine: e, source: microphone}
            exp_annotations:
              summary: 'e on dropping cannot keep up with the microphone. Watch with fewer engines, and look for throttling or other load.'
          - exp_labels: {severity: warning, device: slow, engine: e, source: replay}
            exp_annotations:
              summary: 'e on slow cannot keep up with the replay. Watch with fewer engines, and look for throttling or other load.'

  - name: engine down
    interval: 1m
    input_series:
      - {series: 'piwwbench_engine_up{device="broken", engine="e", source="microphone"}', values: 0x20}
      - {series: 'piwwbench_watch_paused{device="broken"}', values: 0x20}
      - {series: 'piwwbench_engine_up{device="crashing", engine="e", source="microphone"}', values: 1x20}
      - {series: 'piwwbench_engine_restarts_total{device="crashing", engine="e", source="microphone"}', values: 0+1x20}
      - {series: 'piwwbench_engine_up{device="measuring", engine="e", source="microphone"}', values: 0x20}
      - {series: 'piwwbench_watch_paused{device="measuring"}', values: 1x20}
      - {series: 'piwwbench_engine_up{device="crashed-once", engine="e", source="microphone"}', values: 1x20}
      - {series: 'piwwbench_engine_restarts_total{device="crashed-once", engine="e", source="microphone"}', values: 0x10 1x10}
    alert_rule_test:
      - alertname: PiwwbenchEngineDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, device: broken, engine: e, source: microphone}
            exp_annotations:
              summary: 'e on broken is down or keeps failing. See why in "sudo journalctl -u piwwbench".'
          - exp_labels: {severity: critical, device: crashing, engine: e, source: microphone}
            exp_annotations:
              summary: 'e on crashing is down or keeps failing. See why in "sudo journalctl -u piwwbench".'

  - name: listener dead behind the tap
    interval: 1m
    input_series:
      - {series: 'piwwbench_listener_up{device="dead", listener="installed", source="bus"}', values: 1x2 0x10 1x5}
      - {series: 'piwwbench_listener_up{device="restarting", listener="installed", source="bus"}', values: 1x7 0 0 0 1x7}
    alert_rule_test:
      - alertname: PiwwbenchListenerDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, device: dead, listener: installed, source: bus}
            exp_annotations:
              summary: 'The installed listener on dead is down or out of reach. See why with "systemctl status piwwbench".'
      - alertname: PiwwbenchListenerDown
        eval_time: 15m

  - name: listener down
    interval: 1m
    input_series:
      - {series: 'piwwbench_listener_up{device="broken", listener="dinkum", source="microphone"}', values: 0x10}
      - {series: 'piwwbench_listener_up{device="measuring", listener="dinkum", source="microphone"}', values: 0x10}
      - {series: 'piwwbench_listener_up{device="measuring", listener="installed", source="bus"}', values: 0x10}
      - {series: 'piwwbench_watch_paused{device="measuring"}', values: 1x10}
    alert_rule_test:
      - alertname: PiwwbenchListenerDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, device: broken, listener: dinkum, source: microphone}
            exp_annotations:
              summary: 'The dinkum listener on broken is down or out of reach. See why with "systemctl status piwwbench".'
          - exp_labels: {severity: critical, device: measuring, listener: installed, source: bus}
            exp_annotations:
              summary: 'The installed listener on measuring is down or out of reach. See why with "systemctl status piwwbench".'

  - name: failed runs
    interval: 1m
    input_series:
      - {series: 'piwwbench_job_last_run_success{device="well", job_name="j"}', values: 1x1}
      - {series: 'piwwbench_scenario_passed{device="well", job_name="j", scenario="s", listener="dinkum"}', values: 1x1}
      - {series: 'piwwbench_baseline_passed{device="well", job_name="j"}', values: 1x1}
      - {series: 'piwwbench_baseline_regression{device="well", job_name="j", engine="e", figure="misses"}', values: 0x1}
      - {series: 'piwwbench_job_last_run_success{device="misordered", job_name="j"}', values: 0x1}
      - {series: 'piwwbench_scenario_passed{device="misordered", job_name="j", scenario="s", listener="dinkum"}', values: 0x1}
      - {series: 'piwwbench_job_last_run_success{device="worse", job_name="j"}', values: 0x1}
      - {series: 'piwwbench_baseline_passed{device="worse", job_name="j"}', values: 0x1}
      - {series: 'piwwbench_baseline_regression{device="worse", job_name="j", engine="e", figure="misses"}', values: 1x1}
      - {series: 'piwwbench_baseline_passed{device="lacking", job_name="j"}', values: 0x1}
      - {series: 'piwwbench_job_last_run_success{device="broken", job_name="j"}', values: 0x1}
    alert_rule_test:
      - alertname: PiwwbenchScenarioFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, device: misordered, job_name: j, scenario: s, listener: dinkum}
            exp_annotations:
              summary: 'Scenario s failed with the dinkum listener on misordered. Read the report of j on the status page.'
      - alertname: PiwwbenchRegression
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, device: worse, job_name: j, engine: e, figure: misses}
            exp_annotations:
              summary: 'j on worse is worse than its baseline: misses of e. Read the run''s comparison.json, then undo the change or choose a new baseline.'
          - exp_labels: {severity: warning, device: lacking, job_name: j}
            exp_annotations:
              summary: 'j on lacking is worse than its baseline: an engine is missing. Read the run''s comparison.json, then undo the change or choose a new baseline.'
      - alertname: PiwwbenchJobFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, device: broken, job_name: j}
            exp_annotations:
              summary: 'j failed on broken. See why with "sudo piwwbench jobs", and start it again.'

  - name: stale jobs
    interval: 5m
    input_series:
      # All but the last two are first due at one hour.
      - {series: 'piwwbench_job_next_run_timestamp_seconds{device="daily", job_name="j"}', values: 3600x12 90000x287 176400x60}
      - {series: 'piwwbench_job_last_success_timestamp_seconds{device="daily", job_name="j"}', values: 0x12 3700x287 90100x60}
      - {series: 'piwwbench_job_next_run_timestamp_seconds{device="killed-daily", job_name="j"}', values: 3600x12 90000x287 176400x60}
      - {series: 'piwwbench_job_last_success_timestamp_seconds{device="killed-daily", job_name="j"}', values: 0x360}
      - {series: 'piwwbench_job_next_run_timestamp_seconds{device="never-succeeded", job_name="j"}', values: 3600x12 608400x348}
      - {series: 'piwwbench_job_next_run_timestamp_seconds{device="hanging", job_name="j"}', values: 3600x360}
      - {series: 'piwwbench_job_last_success_timestamp_seconds{device="hanging", job_name="j"}', values: 0x360}
      - {series: 'piwwbench_job_next_run_timestamp_seconds{device="mended", job_name="j"}', values: 3600x12 90000x287 176400x60}
      - {series: 'piwwbench_job_last_success_timestamp_seconds{device="mended", job_name="j"}', values: 0x330 99000x30}
      - {series: 'piwwbench_job_next_run_timestamp_seconds{device="removed", job_name="j"}', values: 3600x12 stale}
      - {series: 'piwwbench_job_next_run_timestamp_seconds{device="weekly", job_name="j"}', values: 604800x360}
      - {series: 'piwwbench_job_last_success_timestamp_seconds{device="weekly", job_name="j"}', values: 0x360}
      - {series: 'piwwbench_job_last_success_timestamp_seconds{device="on-request", job_name="j"}', values: 0x360}
    alert_rule_test:
      - alertname: PiwwbenchJobStale
        eval_time: 24h
      - alertname: PiwwbenchJobStale
        eval_time: 30h
        exp_alerts:
          - exp_labels: {severity: warning, device: killed-daily, job_name: j}
            exp_annotations:
              summary: 'j on killed-daily came due over a day ago and has not succeeded since. See with "sudo piwwbench jobs" whether it hangs or fails, and in the journal whether it ran out of memory.'
          - exp_labels: {severity: warning, device: never-succeeded, job_name: j}
            exp_annotations:
              summary: 'j on never-succeeded came due over a day ago and has not succeeded since. See with "sudo piwwbench jobs" whether it hangs or fails, and in the journal whether it ran out of memory.'
          - exp_labels: {severity: warning, device: hanging, job_name: j}
            exp_annotations:
              summary: 'j on hanging came due over a day ago and has not succeeded since. See with "sudo piwwbench jobs" whether it hangs or fails, and in the journal whether it ran out of memory.'
