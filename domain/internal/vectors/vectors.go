// Package vectors runs the conformance vectors, which record OpenClaw's behaviour. Only tests import it.
package vectors

import (
	_ "embed"
	"encoding/json"
	"slices"
	"testing"
)

// The files of vectors.
var (
	//go:embed testdata/chunking.json
	Chunking []byte
	//go:embed testdata/directives.json
	Directives []byte
	//go:embed testdata/dm-owner.json
	DMOwner []byte
	//go:embed testdata/prompt-context.json
	PromptContext []byte
	//go:embed testdata/routing.json
	Routing []byte
	//go:embed testdata/session-keys.json
	SessionKeys []byte
	//go:embed testdata/silent.json
	Silent []byte
	//go:embed testdata/targets.json
	Targets []byte
)

// Case is what an operation gave for an input.
type Case struct {
	Name, Op    string
	Input, Want json.RawMessage
	// Config is the one of the file's configs that the case names, if any.
	Config json.RawMessage `json:"-"`
}

// Run checks each case of a file in a subtest. Given ops, it checks only their cases, and each must have some.
func Run(t *testing.T, file []byte, check func(*testing.T, Case), ops ...string) {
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
	ran := map[string]bool{}
	for _, c := range all.Cases {
		if ops != nil && !slices.Contains(ops, c.Op) {
			continue
		}
		ran[c.Op] = true
		c.Config = all.Configs[c.ConfigName]
		t.Run(c.Op+"/"+c.Name, func(t *testing.T) { check(t, c.Case) })
	}
	for _, op := range ops {
		if !ran[op] {
			t.Errorf("no case of %s", op)
		}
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
