# A job pauses the watch: the input, the engines and the watch's listener then read as down, which is no fault.
groups:
  - name: piwwbench-device
    rules:
      - alert: PiwwbenchDeviceDown
        expr: up{job="piwwbench"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.device }} does not answer. Check its power and network, then "systemctl status piwwbench".'

      # A dip passes between two scrapes, and shows only in the count. One that came before a new process was first
      # scraped is no increase, so there any count will do. The last line is for a device whose release has no count.
      - alert: PiwwbenchThrottled
        expr: |
          increase(piwwbench_board_throttle_events_total[10m]) > 0
            or (piwwbench_board_throttle_events_total > 0 and on (device) time() - process_start_time_seconds{job="piwwbench"} < 600)
            or max_over_time(piwwbench_board_throttled[10m]) == 1
            or piwwbench_board_throttled_since_boot > piwwbench_board_throttled_since_boot offset 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.device }} is held back ({{ $labels.reason }}), which spoils its cost figures.
            {{ if eq $labels.reason "under_voltage" }}Change its power supply or cable.{{ else }}Check its cooling and power supply.{{ end }}

  - name: piwwbench-watch
    rules:
      # A loose cable is back at most scrapes, and shows only in the count of losses.
      - alert: PiwwbenchMicrophoneLost
        expr: |
          (piwwbench_input_up{source="microphone"} == 0 unless on (device) piwwbench_watch_paused == 1)
            or increase(piwwbench_input_losses_total{source="microphone"}[5m]) > 3
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.device }} gets no audio, or keeps losing it. Plug its microphone in again, which needs no restart.
            If this stays, see why with "systemctl status piwwbench".

      - alert: PiwwbenchMicrophoneSilent
        expr: piwwbench_input_muted{source="microphone"} == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.device }} gets digital silence. Unmute the microphone, or set another channel.'

      # The real-time factor would not do: it adds up all threads, and leaves out time spent waiting for a core.
      - alert: PiwwbenchEngineBehind
        expr: |
          (
            rate(piwwbench_engine_frame_duration_seconds_sum[2m]) / rate(piwwbench_engine_audio_seconds_total[2m]) > 1
              or rate(piwwbench_engine_dropped_frames_total[2m]) > 0
          )
            and piwwbench_engine_up == 1
            unless on (device) max_over_time(piwwbench_watch_paused[2m]) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.engine }} on {{ $labels.device }} cannot keep up with the {{ $labels.source }}.
            Watch with fewer engines, and look for throttling or other load.

      - alert: PiwwbenchEngineDown
        expr: |
          (piwwbench_engine_up == 0 unless on (device) piwwbench_watch_paused == 1)
            or increase(piwwbench_engine_restarts_total[15m]) > 3
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.engine }} on {{ $labels.device }} is down or keeps failing. See why in "sudo journalctl -u piwwbench".'

      # The tap, whose source is "bus", goes on during jobs.
      - alert: PiwwbenchListenerDown
        expr: |
          piwwbench_listener_up{source="bus"} == 0
            or (piwwbench_listener_up == 0 unless on (device) piwwbench_watch_paused == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: 'The {{ $labels.listener }} listener on {{ $labels.device }} is down or out of reach. See why with "systemctl status piwwbench".'

  - name: piwwbench-jobs
    rules:
      - alert: PiwwbenchScenarioFailed
        expr: piwwbench_scenario_passed == 0
        labels: {severity: warning}
        annotations:
          summary: >-
            Scenario {{ $labels.scenario }} failed with the {{ $labels.listener }} listener on {{ $labels.device }}.
            Read the report of {{ $labels.job_name }} on the status page.

      # The second half is for a device whose release exports no figure for an engine that is missing.
      - alert: PiwwbenchRegression
        expr: piwwbench_baseline_regression == 1 or on (device, job_name) piwwbench_baseline_passed == 0
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.job_name }} on {{ $labels.device }} is worse than its baseline:
            {{ if $labels.figure }}{{ $labels.figure }} of {{ $labels.engine }}{{ else }}an engine is missing{{ end }}.
            Read the run's comparison.json, then undo the change or choose a new baseline.

      # The two alerts above fail their jobs too, and say more.
      - alert: PiwwbenchJobFailed
        expr: |
          piwwbench_job_last_run_success == 0
            unless on (device, job_name) (piwwbench_scenario_passed == 0 or piwwbench_baseline_passed == 0)
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.job_name }} failed on {{ $labels.device }}. See why with "sudo piwwbench jobs", and start it again.'

      # The first time that a scheduled job is due after its last success. The next run moves on even when a run fails or
      # kills the process, so the rule holds its own last value until a success follows it. That suits any schedule.
      - record: piwwbench:job_due:timestamp_seconds
        expr: |
          (
            last_over_time(piwwbench:job_due:timestamp_seconds[1d]) <= time()
              unless piwwbench_job_last_success_timestamp_seconds >= last_over_time(piwwbench:job_due:timestamp_seconds[1d])
          )
            and piwwbench_job_next_run_timestamp_seconds
            or piwwbench_job_next_run_timestamp_seconds

      - alert: PiwwbenchJobStale
        expr: time() - piwwbench:job_due:timestamp_seconds > 24 * 3600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.job_name }} on {{ $labels.device }} came due over a day ago and has not succeeded since.
            See with "sudo piwwbench jobs" whether it hangs or fails, and in the journal whether it ran out of memory.
