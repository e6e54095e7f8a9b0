---
- name: Check the variables
  ansible.builtin.assert:
    quiet: true
    that:
      - piwwbench_bench_name is match(piwwbench_name_pattern)
      - piwwbench_bench_args is not string
      - piwwbench_bench_args | map('string') | select('match', '--(shard|out|output_directory)(=|$)') | list == []
    fail_msg: >-
      The name has letters, digits, spaces, dots, hyphens and underscores. The arguments are a list, without --shard and --out.

- name: Find piwwbench on this machine, which "make build" makes, before hours are spent
  delegate_to: localhost
  become: false
  run_once: true  # noqa: run-once[task]
  ansible.builtin.command:
    argv: ["{{ piwwbench_program }}", merge, --help]
  check_mode: false
  changed_when: false

- name: Run the shards and merge them
  when: not ansible_check_mode
  block:
    - name: Install the script that measures
      ansible.builtin.import_tasks: script.yml

    # The command module would expand a $NAME or ~ in the user's arguments.
    - name: Start each shard, unless it is running  # noqa: command-instead-of-shell
      become: true
      ansible.builtin.shell:
        cmd: "{{ piwwbench_work }}/measure.sh start {{ piwwbench_shard_words }}"
      changed_when: true

    - name: Wait for the shards, and fetch them
      ansible.builtin.import_tasks: wait.yml

    # Only the devices that got this far are named, so an earlier run's shard cannot stand in for a missing one.
    - name: Merge the shards
      delegate_to: localhost
      become: false
      run_once: true  # noqa: run-once[task]
      ansible.builtin.shell:
        cmd: |
          set -e
          shards={{ piwwbench_run_folder | quote }}/shards
          for device in {{ ansible_play_hosts | map('quote') | join(' ') }}; do
            mkdir -p "$shards/$device"
            tar -xzf "$shards/$device.tar.gz" -C "$shards/$device"
            rm "$shards/$device.tar.gz"
            set -- "$@" "$shards/$device"
          done
          {{ piwwbench_program | expanduser | quote }} merge --out {{ piwwbench_run_folder | quote }}/merged "$@"
      register: piwwbench_merged
      changed_when: true

    - name: Show the result
      run_once: true  # noqa: run-once[task]
      ansible.builtin.debug:
        msg: "{{ piwwbench_merged.stdout }}\n{{ piwwbench_merged.stderr }}"
