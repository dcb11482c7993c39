// Package configfile reads, checks, watches and edits openclaw.json.
//
// Loading parses the file and its includes into nodes that remember where they were written, fills in
// variables, rewrites other spellings, and decodes by reflection over config.Config. A new setting
// needs only its field there and its row in docs/config-reference.md.
package configfile

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/openclaw-go/openclaw/adapters/configfile/json5"
	"github.com/openclaw-go/openclaw/domain/config"
)

// Loaded is a config that can be used, and what the user should know about it.
type Loaded struct {
	Config   *config.Config // prepared
	Warnings []Issue
	Inactive []Issue  // keys that OpenClaw knows and we do not act on
	Files    []string // each file that it was read from, or would be if it existed
	Secrets  []string // the credentials seen, longest first, for scrubbing texts

	stamps map[string]stamp
}

// Load reads the config for a gateway. A missing file is the empty config. The error is an Invalid.
func Load(p Paths, environ []string) (*Loaded, error) { return newLoader(p).load(environ) }

// Inspect reads any config that parses, for commands that only look. It runs no secret
// provider, and what Load would refuse is a warning.
func Inspect(p Paths, environ []string) (*Loaded, error) {
	l := newLoader(p)
	l.readOnly = true
	return l.load(environ)
}

// Validate reads the config as Load does, and lists all its issues, even if some are errors.
func Validate(p Paths, environ []string) (refusal Invalid, warnings, inactive []Issue) {
	l := newLoader(p)
	_, err := l.load(environ)
	refusal, _ = errors.AsType[Invalid](err)
	return refusal, l.warnings, l.inactive
}

// A loader is one reading of the config.
type loader struct {
	paths    Paths
	readOnly bool
	drafts   map[string][]byte // texts that stand in for files, while an edit is tried

	env, localEnv           map[string]string
	root                    *node
	includes, includedBytes int
	substitutedBytes        int
	values                  json5.Tally
	shape                   []string // the path being decoded, as knownKeys takes it
	structs                 map[reflect.Type][]field

	errors, warnings, inactive issues
	stamps                     map[string]stamp
	secrets                    map[string]bool
}

func newLoader(p Paths) *loader {
	return &loader{
		paths:   p,
		env:     map[string]string{},
		structs: map[reflect.Type][]field{},
		stamps:  map[string]stamp{},
		secrets: map[string]bool{},
	}
}

// read gives the tree as the user wrote it, with includes merged in.
func (l *loader) read(environ []string) error {
	l.readEnvironment(environ)
	return l.readTree()
}

func (l *loader) load(environ []string) (*Loaded, error) {
	if err := l.read(environ); err != nil {
		return nil, err
	}
	l.substituteAll()
	l.respellSections()

	c := &config.Config{}
	l.decode(l.root, reflect.ValueOf(c).Elem())
	l.settleGateway(&c.Gateway)
	l.settleHooks(c)
	l.settleLogins(c)
	settleTools(&c.Tools)
	l.settleRoomNames(c)
	c.Host = config.Host{StateDir: l.paths.StateDir, Zone: time.Local, UserZone: l.userZone(c.Agents.Defaults.UserTimezone)}
	l.adoptModelKeys(c)
	c.AdoptEnvironment(l.getenv)
	l.check(c.Prepare())

	l.errors, l.warnings, l.inactive = inOrder(l.errors), inOrder(l.warnings), inOrder(l.inactive)
	if len(l.errors) > 0 && !l.readOnly {
		return nil, Invalid(l.errors)
	}
	return &Loaded{
		Config:   c,
		Warnings: slices.Concat(l.errors, l.warnings),
		Inactive: l.inactive,
		Files:    slices.Sorted(maps.Keys(l.stamps)),
		Secrets:  l.secretValues(),
		stamps:   l.stamps,
	}, nil
}

// inOrder sorts issues by place, those without one last. A value that several settings inherit is reported once.
func inOrder(list []Issue) []Issue {
	const last = "\xff"
	slices.SortStableFunc(list, func(a, b Issue) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.File, last), cmp.Or(b.File, last)), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return slices.CompactFunc(list, func(a, b Issue) bool { return a.String() == b.String() })
}
