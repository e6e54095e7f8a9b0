package options

import (
	"errors"
	"reflect"
	"slices"
)

// aboveZero holds the options whose zero value stands for "not given", by their
// keys, with what to tell a user who gives zero or less. Upper limits belong to
// the harnesses, which flags and keys reach alike.
var aboveZero = map[string]string{
	"channel":        "must be at least 1",
	"cost_margin":    "must be more than 0; to leave cost out, use --no-cost or no_cost",
	"engine_timeout": "must be longer than 0, such as 30s",
	"file_channel":   "must be at least 1",
	"jobs":           "must be at least 1",
	"length":         "must be at least 1s",
	"runs":           "must be at least 1",
	"settle":         "must be longer than 0, such as 3s",
	"tail":           "must be longer than 0, such as 1s",
	"target":         "must be more than 0",
}

// unlimited holds the options for which 0 means no limit, or no choice.
var unlimited = []string{"duration", "hours", "max_settings", "rate"}

// CheckGiven checks a value that a user gave, as a flag or in a file, so that
// it is never taken for the default. key is the option's name in a file, which
// is that of its flag with underscores. The error reads on from either name.
func CheckGiven(key string, value any) error {
	reason, limited := aboveZero[key]
	v := reflect.Indirect(reflect.ValueOf(value))
	if limited && (v.CanInt() && v.Int() <= 0 || v.CanFloat() && v.Float() <= 0) {
		return errors.New(reason)
	}
	if slices.Contains(unlimited, key) && (v.CanInt() && v.Int() < 0 || v.CanFloat() && v.Float() < 0) {
		return errors.New("cannot be negative")
	}
	return nil
}
