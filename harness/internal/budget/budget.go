// Package budget bounds what one capture of a bus keeps in memory.
package budget

import "errors"

// ErrFlood means that the budget is spent.
var ErrFlood = errors.New("the bus carried over 10,000 messages or 16 MB in one capture: ignore the types that flood it")

// A Budget counts messages and their size. The zero value is ready.
type Budget struct{ messages, bytes int }

// Spend returns ErrFlood if there is no room for a message.
func (b *Budget) Spend(msgType string, data, context map[string]any) error {
	b.messages++
	b.bytes += len(msgType) + size(data) + size(context)
	if b.messages > 10_000 || b.bytes > 16e6 {
		return ErrFlood
	}
	return nil
}

// size estimates the memory of a decoded value, which can be many times that of its text.
func size(v any) int {
	total := 32
	switch v := v.(type) {
	case string:
		total += len(v)
	case []any:
		for _, item := range v {
			total += size(item)
		}
	case map[string]any:
		for key, item := range v {
			total += 32 + len(key) + size(item)
		}
	}
	return total
}
