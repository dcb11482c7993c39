package configfile

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"github.com/openclaw-go/openclaw/adapters/configfile/json5"
)

const (
	dotenv        = ".env"
	maxDotenvSize = 1 << 20
)

var (
	reference    = regexp.MustCompile(`\$?\$\{[A-Z_][A-Z0-9_]*\}`)
	commentAlone = regexp.MustCompile(`(?m)^([\w \t]+=)[ \t]*#.*$`)
)

// define sets a variable unless it has a value: the first source wins.
func (l *loader) define(name, value string) { l.env[name] = cmp.Or(l.env[name], value) }

func (l *loader) getenv(name string) string {
	l.noteCredential(name, l.env[name])
	return l.env[name]
}

// variable is getenv for a name that the config asks for. As a last resort it looks in ./.env,
// which may belong to any project, and so can neither override a value nor bring in a provider's key.
func (l *loader) variable(name string) string {
	if l.env[name] == "" && !strings.HasPrefix(name, "OPENCLAW_") && !strings.HasSuffix(name, "_API_KEY") {
		if path, err := filepath.Abs(dotenv); err == nil && l.localEnv == nil {
			l.localEnv = l.readDotenv(path, new(issues))
		}
		l.define(name, l.localEnv[name])
	}
	return l.getenv(name)
}

func (l *loader) readEnvironment(environ []string) {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		l.env[name] = value
	}
	for _, folder := range slices.Compact([]string{l.paths.StateDir, filepath.Dir(l.paths.Config)}) {
		for name, value := range l.readDotenv(filepath.Join(folder, dotenv), &l.errors) {
			l.noteCredential(name, value)
			l.define(name, value)
		}
	}
}

func (l *loader) readDotenv(path string, report *issues) map[string]string {
	text, err := l.readText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		*report = append(*report, Issue{File: path, Message: "cannot be read: " + err.Error()})
	}
	// OpenClaw takes values as written, while godotenv would expand the "$" in a password
	// and take the comment after an empty value for the value.
	const dollar = "\ue000"
	written := strings.NewReplacer("$", dollar, "\r\n", "\n", "\r", "\n").Replace(string(text))
	written = commentAlone.ReplaceAllString(written, "$1") + "\n"
	values, err := godotenv.Unmarshal(written)
	if err != nil { // its text quotes the file, secrets and all
		bad := slices.IndexFunc(strings.SplitAfter(written, "\n"), func(line string) bool {
			_, err := godotenv.Unmarshal(line)
			return err != nil
		})
		*report = append(*report, Issue{File: path, Line: bad + 1, Column: 1, Message: "expected NAME=value, with any quote closed"})
	}
	for name, value := range values {
		values[name] = strings.ReplaceAll(value, dollar, "$")
	}
	return values
}

// substituteAll takes in the config's own variables, then fills in each ${NAME}.
func (l *loader) substituteAll() {
	section := l.root.get("env")
	l.substitute(section)
	for _, variables := range []*node{section.get("vars"), section} {
		for name, value := range variables.all() {
			if value.is(json5.String) && !reference.MatchString(value.text) {
				l.define(name, value.text)
			}
		}
	}
	for _, value := range l.root.all() {
		if value != section {
			l.substitute(value)
		}
	}
}

func (l *loader) substitute(n *node) {
	for _, child := range n.all() {
		l.substitute(child)
	}
	if !n.is(json5.String) {
		return
	}
	if strings.Contains(n.text, "${") {
		n.text = reference.ReplaceAllStringFunc(n.text, func(written string) string {
			if strings.HasPrefix(written, "$$") {
				return written[1:]
			}
			name := written[2 : len(written)-1]
			if l.variable(name) == "" {
				l.warnings.add(n, "the variable %s is not set", name)
			}
			value := cmp.Or(l.variable(name), written)
			if l.substitutedBytes += len(value); l.substitutedBytes > json5.MaxSize {
				return written
			}
			return value
		})
		if l.substitutedBytes > json5.MaxSize {
			l.errors.add(n, "the variables that are filled in come to more than %d MiB", json5.MaxSize>>20)
		}
	}
	l.noteCredential(n.step, n.text)
}
