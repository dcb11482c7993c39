// Package vectors runs the conformance vectors, which record OpenClaw's behaviour. Only tests import it.
package vectors

import (
	"encoding/json"
	"testing"
)

// Case is what an operation gave for an input.
type Case struct {
	Name, Op    string
	Input, Want json.RawMessage
	// Config is the one of the file's configs that the case names, if any.
	Config json.RawMessage `json:"-"`
}

// Run checks each case of a file in a subtest.
func Run(t *testing.T, file []byte, check func(*testing.T, Case)) {
	t.Helper()
	all := Decode[struct {
		Configs map[string]json.RawMessage
		Cases   []struct {
			Case
			ConfigName string `json:"config"`
		}
	}](t, file)
	if len(all.Cases) == 0 {
		t.Fatal("no cases")
	}
	for _, c := range all.Cases {
		c.Config = all.Configs[c.ConfigName]
		t.Run(c.Op+"/"+c.Name, func(t *testing.T) { check(t, c.Case) })
	}
}

// Decode reads JSON, or fails the test.
func Decode[T any](t testing.TB, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}
