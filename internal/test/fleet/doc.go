// Package fleet runs the playbooks of deploy/ansible over ssh, against two
// containers with real systemd, which a real Prometheus scrapes. "make test-system"
// prepares what it needs and runs it, as root.
package fleet
