package all_test

import (
	"fmt"

	"github.com/piwwbench/piwwbench/engines"
	_ "github.com/piwwbench/piwwbench/engines/all"
)

func Example() {
	fmt.Println(engines.Names())
	// Output: [exec microwakeword openwakeword pocketsphinx porcupine sherpa snowboy template wyoming]
}
