---
argument_specs:
  main:
    short_description: Install, upgrade or remove the appliance
    options:
      piwwbench_state:
        description: Whether the appliance is installed.
        type: str
        choices: [present, absent]
        default: present
      piwwbench_remove_results:
        description: On removal, delete all of /var/lib/piwwbench, with the results.
        type: bool
        default: false
      piwwbench_dist:
        description: The folder that "make dist dist-engines" wrote. By default the clone's.
        type: path
      piwwbench_version:
        description: The version in the package's file name. By default the one built last.
        type: str
      piwwbench_engines:
        description: Install the engines that "make dist-engines" prepared.
        type: bool
        default: true
      piwwbench_datasets:
        description: Folders by name, each copied to /var/lib/piwwbench/datasets/NAME.
        type: dict
      piwwbench_scenarios:
        description: A folder to copy to /var/lib/piwwbench/scenarios.
        type: path
      piwwbench_files:
        description: A folder of models, baselines or the like, to copy to /var/lib/piwwbench/files.
        type: path
      piwwbench_cache:
        description: Where the control machine keeps an archive of each folder.
        type: path
        default: ~/.cache/piwwbench/ansible
      piwwbench_config:
        description: The content of piwwbench.yml. By default the sample is replayed.
        type: dict
      piwwbench_access_key:
        description: Picovoice's access key, for Porcupine 2 and later.
        type: str
        no_log: true
      piwwbench_listen_address:
        description: HOST:PORT for metrics, the status page and reports. Anyone who can reach it can read them.
        type: str
        default: ":9874"
      piwwbench_healthy_for:
        description: Seconds for which a changed service must stay healthy.
        type: float
        default: 15
      piwwbench_health_timeout:
        description: Seconds that it has to become healthy.
        type: float
        default: 120
      piwwbench_targets_file:
        description: Prometheus's file_sd file, in YAML, on the control machine. Empty for none.
        type: path
      piwwbench_target:
        description: HOST:PORT at which Prometheus reaches the device. By default its ssh host and the port above.
        type: str
  check:
    short_description: Run the scenarios, and collect the JUnit files
    options:
      piwwbench_check_args:
        description: More arguments for "piwwbench check".
        type: list
        elements: str
      piwwbench_scenarios:
        description: If set, the scenarios that were deployed run in place of the starter suite.
        type: path
      piwwbench_results:
        description: The folder on the control machine that gets junit/DEVICE.xml.
        type: path
  captures:
    short_description: Collect the clips and labels that each device has saved
    options:
      piwwbench_results:
        description: The folder on the control machine that gets captures/DEVICE.
        type: path
  bench:
    short_description: Run a shard of one benchmark on each device, and merge them
    options:
      piwwbench_bench_name:
        description: The run's name. Running again under the same name resumes.
        type: str
        default: bench
      piwwbench_bench_args:
        description: Arguments for "piwwbench bench", without --shard and --out.
        type: list
        elements: str
      piwwbench_results:
        description: The folder on the control machine that gets NAME/merged and NAME/shards.
        type: path
      piwwbench_program:
        description: The piwwbench on the control machine that merges. By default the clone's bin/piwwbench.
        type: str
      piwwbench_reconnect_timeout:
        description: Seconds to wait for a device whose connection has dropped.
        type: int
        default: 3600
