// Package system tests the built binaries against real emulators, servers
// and browsers. "make test-system" prepares what it needs and runs it.
package system
