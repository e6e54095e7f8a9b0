---
- name: Collect every device's captures
  hosts: piwwbench
  gather_facts: false
  tasks:
    - name: Collect the captures
      ansible.builtin.import_role:
        name: piwwbench
        tasks_from: captures
