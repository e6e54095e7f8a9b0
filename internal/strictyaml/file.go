package strictyaml

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/piwwbench/piwwbench/internal/plain"
)

// ReadFile reads a file that a person wrote, as UTF-8. It refuses one that is
// far too large for that, or that [plain.Decode] refuses.
func ReadFile(path string) ([]byte, error) {
	const limit = 1 << 20
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if err != nil {
		return nil, err
	}
	if len(data) > limit {
		return nil, fmt.Errorf("%s is over the limit of 1 MiB", path)
	}
	text, err := plain.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// CheckFormat refuses a file whose key format is above newest. That is the
// better explanation of an unknown key, so it comes before Decode.
func CheckFormat(text []byte, newest int64) error {
	var version struct{ Format string } // it may be quoted
	_ = yaml.NewDecoder(bytes.NewReader(text)).Decode(&version)
	if n, _ := strconv.ParseInt(version.Format, 0, 64); n > newest {
		return fmt.Errorf("format %d is from a newer piwwbench; this one reads up to format %d: upgrade it", n, newest)
	}
	return nil
}
