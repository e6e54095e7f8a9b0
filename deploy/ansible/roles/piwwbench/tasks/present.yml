---
# The role does not edit the file itself: a mistake there keeps a device from booting.
- name: Warn that the memory limit is off
  ansible.builtin.debug:
    msg: >-
      WARNING: The kernel's memory controller is off, so the service's MemoryMax has no effect.
      Add cgroup_enable=memory to the end of the one line in /boot/firmware/cmdline.txt, and reboot.
  when: piwwbench_device.memory_limits_off

- name: Work out what must change, and pack it
  delegate_to: localhost
  become: false
  throttle: 1  # so that a folder is packed once
  ansible.builtin.command:
    argv: ["{{ ansible_playbook_python }}", "{{ role_path }}/files/plan.py"]
    stdin: "{{ piwwbench_request | to_json }}"
  vars:
    piwwbench_request:
      device: "{{ piwwbench_device }}"
      dist: "{{ piwwbench_dist }}"
      version: "{{ piwwbench_version }}"
      engines: "{{ piwwbench_engines | bool }}"
      datasets: "{{ piwwbench_datasets }}"
      scenarios: "{{ piwwbench_scenarios }}"
      files: "{{ piwwbench_files }}"
      config_digest: "{{ piwwbench_config_text | hash('sha256') }}"
      environment_digest: "{{ piwwbench_environment_text | hash('sha256') }}"
      cache: "{{ piwwbench_cache }}"
      pack: "{{ not ansible_check_mode }}"
  register: piwwbench_planned
  check_mode: false
  changed_when: false

- name: Require health of a device that needs no change
  ansible.builtin.fail:
    msg: "The appliance is up to date, but not healthy: {{ piwwbench_device.problem }}"
  when: not piwwbench_plan.changes and piwwbench_device.problem | length > 0

- name: Show the change to the configuration
  become: true
  ansible.builtin.copy:
    content: "{{ piwwbench_config_text }}"
    dest: /etc/piwwbench/piwwbench.yml
    mode: "0644"
  check_mode: true
  when: ansible_diff_mode and '/etc/piwwbench/piwwbench.yml' in piwwbench_plan.changes

- name: List the changes
  ansible.builtin.debug:
    var: piwwbench_plan.changes
  changed_when: true
  when: piwwbench_plan.changes | length > 0

- name: Make the changes
  become: true
  when: piwwbench_plan.changes | length > 0 and not ansible_check_mode
  block:
    - name: Upload what has changed
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: "{{ piwwbench_work }}/incoming/"
        mode: "0600"
        directory_mode: "0711"
      loop: "{{ piwwbench_plan.uploads + [role_path ~ '/files/switch.py'] }}"
      diff: false

    # One unit on the device does all of it, so that a dropped connection cannot leave it half done.
    - name: Validate, switch, check health, and go back on failure
      ansible.builtin.command:
        cmd: >-
          systemd-run --quiet --wait --pipe --collect --unit=piwwbench-deploy
          python3 {{ piwwbench_work }}/incoming/switch.py
        stdin: "{{ piwwbench_plan | combine(piwwbench_settings) | to_json }}"
      vars:
        piwwbench_settings:
          config: "{{ piwwbench_config_text }}"
          environment: "{{ piwwbench_environment_text }}"
          address: "{{ piwwbench_listen_address }}"
          guarded: "{{ piwwbench_config.web.config_file is defined }}"
          healthy_for: "{{ piwwbench_healthy_for }}"
          health_timeout: "{{ piwwbench_health_timeout }}"
      no_log: true
      register: piwwbench_switched
      changed_when: piwwbench_switched.rc | default(1) == 0
      failed_when: false

    - name: Report the failure
      ansible.builtin.fail:
        msg: "{{ piwwbench_switched.stderr | default(piwwbench_switched.msg, true) }}"
      when: piwwbench_switched is not changed
