package worker_test

import (
	"fmt"

	"github.com/piwwbench/piwwbench/engines/worker"
)

// Whatever came before Main would be done again by every worker.
func ExampleMain() {
	worker.Main()
	fmt.Println("only the program that the user started gets here")
	// Output: only the program that the user started gets here
}
