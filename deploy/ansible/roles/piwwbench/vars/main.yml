---
piwwbench_clone: "{{ (role_path ~ '/../../../..') | realpath }}"
piwwbench_work: /var/lib/piwwbench-deploy
piwwbench_name_pattern: '^[A-Za-z0-9][A-Za-z0-9_. -]*\Z'

# In a delegated task, a bare ansible_host would be the control machine's.
piwwbench_ssh_host: "{{ hostvars[inventory_hostname].ansible_host | default(inventory_hostname) }}"
piwwbench_listen_host: "{{ piwwbench_listen_address.rpartition(':')[0] }}"
piwwbench_reached_at: >-
  {{ piwwbench_listen_host if piwwbench_listen_host not in ['', '0.0.0.0', '[::]']
     else '[' ~ piwwbench_ssh_host ~ ']' if ':' in piwwbench_ssh_host else piwwbench_ssh_host }}

piwwbench_config_text: |
  # Ansible replaces this file.
  {{ {'format': 1, 'state_dir': '/var/lib/piwwbench'}
     | combine(piwwbench_config, {'web': {'listen_address': piwwbench_listen_address}}, recursive=true)
     | to_nice_yaml(indent=2, width=1000) | trim }}
piwwbench_environment_text: |
  # Ansible replaces this file.
  PICOVOICE_ACCESS_KEY='{{ piwwbench_access_key | string | trim }}'

piwwbench_device: "{{ piwwbench_survey.stdout | from_json }}"
piwwbench_plan: "{{ piwwbench_planned.stdout | from_json }}"

piwwbench_shard_hosts: "{{ ansible_play_hosts_all | sort }}"
piwwbench_shard_words: >-
  {{ ([piwwbench_bench_name, piwwbench_shard_hosts.index(inventory_hostname) + 1, piwwbench_shard_hosts | length]
      + piwwbench_bench_args) | map('string') | map('quote') | join(' ') }}
piwwbench_run_folder: "{{ piwwbench_results | expanduser }}/{{ piwwbench_bench_name }}"

piwwbench_captures_source: "{{ piwwbench_config.state_dir | default('/var/lib/piwwbench') }}/detections"
piwwbench_captures_folder: "{{ piwwbench_results | expanduser }}/captures/{{ inventory_hostname }}"
piwwbench_device_lines: "{{ (piwwbench_slurped.content | default('') | b64decode).splitlines() }}"
piwwbench_earlier_manifest: "{{ piwwbench_captures_folder }}/captures.device.jsonl"
piwwbench_own_manifest: "{{ piwwbench_captures_folder }}/captures.jsonl"
piwwbench_earlier_lines: "{{ lookup('file', piwwbench_earlier_manifest).splitlines() if piwwbench_earlier_manifest is file else [] }}"
piwwbench_own_lines: "{{ lookup('file', piwwbench_own_manifest).splitlines() if piwwbench_own_manifest is file else [] }}"
piwwbench_deleted_clips: >-
  {{ (piwwbench_own_lines + piwwbench_device_lines) | select('search', '"deleted":true')
     | map('regex_search', '(?<="file":")[0-9TZ-]+[.]wav') | select | list }}
