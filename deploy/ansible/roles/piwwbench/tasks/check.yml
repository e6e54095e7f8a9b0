---
- name: Delete the last JUnit file, so that it cannot pass for this run's
  delegate_to: localhost
  become: false
  ansible.builtin.file:
    path: "{{ piwwbench_results }}/junit/{{ inventory_hostname }}.xml"
    state: absent

- name: Install the script that measures
  ansible.builtin.import_tasks: script.yml

# The command module would expand a $NAME or ~ in the user's arguments.
- name: Run the scenarios  # noqa: command-instead-of-shell
  become: true
  ansible.builtin.shell:
    cmd: >-
      {{ piwwbench_work }}/measure.sh check {{ piwwbench_check_args | map('string') | map('quote') | join(' ') }}
      {{ '/var/lib/piwwbench/scenarios' if piwwbench_scenarios else '' }}
  register: piwwbench_checked
  changed_when: false
  failed_when: piwwbench_checked.rc not in [0, 1]

- name: Fetch the JUnit file
  become: true
  ansible.builtin.fetch:
    src: /var/lib/piwwbench/check/junit.xml
    dest: "{{ piwwbench_results }}/junit/{{ inventory_hostname }}.xml"
    flat: true
  when: not ansible_check_mode

- name: Report the scenarios that failed
  ansible.builtin.fail:
    msg: "{{ piwwbench_checked.stdout_lines + piwwbench_checked.stderr_lines }}"
  when: not ansible_check_mode and piwwbench_checked.rc != 0

- name: Say how many passed
  ansible.builtin.debug:
    msg: "{{ piwwbench_checked.stdout_lines | last }}"
  when: not ansible_check_mode
