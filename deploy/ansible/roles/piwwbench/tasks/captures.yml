---
# Labels that are given on the control machine go into its own captures.jsonl, which nothing here writes.
- name: List the device's captures
  become: true
  ansible.builtin.find:
    paths: "{{ piwwbench_captures_source }}"
    patterns: ['captures\.jsonl$', '\d{8}T\d{6}Z(-\d+)?\.wav$']
    use_regex: true
  register: piwwbench_found

- name: Collect them
  when: piwwbench_found.matched > 0 and not ansible_check_mode
  block:
    - name: Make a private folder for them
      delegate_to: localhost
      become: false
      ansible.builtin.file:
        path: "{{ piwwbench_captures_folder }}"
        state: directory
        mode: "0700"

    - name: Read the device's manifest
      become: true
      ansible.builtin.slurp:
        src: "{{ piwwbench_captures_source }}/captures.jsonl"
      register: piwwbench_slurped
      when: "'captures.jsonl' in piwwbench_found.files | map(attribute='path') | map('basename')"
      no_log: true

    - name: List the clips that are here already
      delegate_to: localhost
      become: false
      ansible.builtin.find:
        paths: "{{ piwwbench_captures_folder }}"
      register: piwwbench_collected

    # The device may prune a clip meanwhile.
    - name: Fetch the new clips, but none that was deleted here
      become: true
      ansible.builtin.fetch:
        src: "{{ piwwbench_captures_source }}/{{ item }}"
        dest: "{{ piwwbench_captures_folder }}/"
        flat: true
        fail_on_missing: false
      loop: >-
        {{ piwwbench_found.files | map(attribute='path') | map('basename') | select('search', '[.]wav$')
           | difference(piwwbench_collected.files | map(attribute='path') | map('basename'))
           | difference(piwwbench_deleted_clips) | sort }}

    # Lines that the device has since dropped stay, because their clips are still here.
    - name: Add the device's manifest to what it said before
      delegate_to: localhost
      become: false
      ansible.builtin.copy:
        content: "{{ (piwwbench_earlier_lines | reject('in', piwwbench_device_lines) | list + piwwbench_device_lines + ['']) | join(piwwbench_newline) }}"
        dest: "{{ piwwbench_earlier_manifest }}"
        mode: "0600"
      vars:
        piwwbench_newline: "\n"
      no_log: true

    - name: Delete the clips that were deleted on the device
      delegate_to: localhost
      become: false
      ansible.builtin.file:
        path: "{{ piwwbench_captures_folder }}/{{ item }}"
        state: absent
      loop: "{{ piwwbench_collected.files | map(attribute='path') | map('basename') | intersect(piwwbench_deleted_clips) }}"
