package onboard

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/google/renameio/v2"

	"github.com/openclaw-go/openclaw/adapters/configfile"

	"github.com/openclaw-go/openclaw/domain/config"
)

// A draft is what a step will save: settings for the config, and credentials for .env.
type draft struct {
	changes   []configfile.Change
	variables [][2]string
	err       error
}

func (d *draft) set(path string, value any) {
	text, encodeErr := json.Marshal(value)
	change, err := configfile.Set(path, string(text), true)
	d.changes, d.err = append(d.changes, change), errors.Join(d.err, encodeErr, err)
}

func (d *draft) store(variable, secret string) {
	d.variables = append(d.variables, [2]string{variable, secret})
}

// refer stores a credential, and has a setting point to it.
func (d *draft) refer(path, variable, secret string) {
	d.store(variable, secret)
	d.set(path, "${"+variable+"}")
}

// variableFor makes a variable's name from words such as a provider's id.
func variableFor(words ...string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(strings.Join(words, "_")))
}

func (w *Wizard) isSet(path string) bool {
	_, err := configfile.Get(w.Client.Paths, w.Client.Environ, path)
	return err == nil
}

func (w *Wizard) getenv(name string) string { return config.Getenv(w.Client.Environ, name) }

// save writes the credentials first, so that a running gateway never reads a setting without its value.
func (w *Wizard) save(d draft) error {
	if d.err != nil {
		return d.err
	}
	paths := w.Client.Paths
	dotenv := filepath.Join(paths.StateDir, ".env")
	for _, variable := range d.variables {
		name, value := variable[0], variable[1]
		if err := setVariable(dotenv, name, value); err != nil {
			return err
		}
		w.sayf("Stored %s in %s.", name, dotenv)
		if inShell := w.getenv(name); inShell != "" && inShell != value {
			w.sayf("Warning: this shell has another %s, which wins here. Run `unset %[1]s` before you start the gateway.", name)
		}
	}
	if len(d.changes) > 0 {
		edited, err := configfile.Edit(paths, w.Client.Environ, d.changes, configfile.EditOptions{Merge: true})
		if err != nil {
			return err
		}
		for _, warning := range edited.Warnings {
			w.sayf("Warning: %s", warning)
		}
	}
	return w.load()
}

// setVariable replaces a variable in a .env file, and keeps the other lines. The value holds no quote or backslash.
func setVariable(path, name, value string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(old))
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	kept := strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool {
		key, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		return strings.TrimSpace(key) == name
	}), "")
	if kept != "" && !strings.HasSuffix(kept, "\n") {
		kept += "\n"
	}
	return renameio.WriteFile(path, []byte(kept+name+"='"+value+"'\n"), 0o600, renameio.WithStaticPermissions(0o600), renameio.WithTempDir(filepath.Dir(path)))
}
