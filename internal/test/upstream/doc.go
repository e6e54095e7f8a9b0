// Package upstream runs the product against the real programs that it measures or imitates.
//
// "make test-upstream" installs each file of requirements/ into a virtual environment
// under build/upstream, and runs these tests. The programs listen on loopback only.
package upstream
