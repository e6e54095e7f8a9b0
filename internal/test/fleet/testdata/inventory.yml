piwwbench:
  hosts:
    pi1:
      ansible_host: 192.0.2.11
      piwwbench_scenarios: /run/fleet/passing
      piwwbench_config:
        watch:
          keyword: alexa
          replay: !unsafe /var/lib/piwwbench/files/{{ wake }} "$HOME".flac
          engines: [pocketsphinx, snowboy, porcupine, openwakeword, microwakeword]
        tap: {bus: "ws://192.0.2.1:8181/core", unit: ssh.service}
        jobs:
          - name: nightly
            bench: {engines: "porcupine:setting=0.5", no_profile: true}
    pi2:
      ansible_host: 192.0.2.12
      piwwbench_scenarios: /run/fleet/failing
      piwwbench_config:
        watch: {microphone: {device: usb}, engines: porcupine}
  vars:
    ansible_user: pi
    ansible_ssh_private_key_file: /run/fleet/key
    ansible_ssh_common_args: -F /dev/null -o StrictHostKeyChecking=accept-new -o UserKnownHostsFile=/run/fleet/known_hosts
    piwwbench_dist: /run/fleet/dist
    piwwbench_datasets:
      small talk: /run/fleet/background
    piwwbench_files: /run/fleet/files
    piwwbench_access_key: c2VjcmV0+/$x"\==
    piwwbench_healthy_for: 0.5
    piwwbench_targets_file: /run/fleet/targets/piwwbench.yml
    piwwbench_results: /run/fleet/the results
    piwwbench_bench_name: two boards
    piwwbench_bench_args:
      - --keyword=alexa
      - !unsafe --positives=/var/lib/piwwbench/files/it's "{{ odd }}" $HOME %h é
      - --background=/var/lib/piwwbench/datasets/small talk
      - --engine=porcupine:setting=0.1/1
      - --engine=microwakeword:setting=0.5
      - --seed
      - 7
