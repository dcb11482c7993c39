package skills

import (
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/openclaw-go/openclaw/domain/config"
)

type home struct {
	testing.TB
	*Catalog
	dir string
}

func newHome(t testing.TB, cfg config.Config) home {
	dir := t.TempDir()
	cfg.Host.StateDir = dir
	return home{t, New(cfg.Prepare(), []string{"PATH=" + dir + "/bin", "SET=1"}, slog.New(slog.DiscardHandler)), dir}
}

func (h home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h home) put(name, text string) {
	path := filepath.Join(h.dir, name)
	h.must(os.MkdirAll(filepath.Dir(path), 0o700))
	h.must(os.WriteFile(path, []byte(text), 0o700))
}

func (h home) add(dir, head string) { h.put(dir+"/SKILL.md", "---\n"+head+"\n---\nThe body.\n") }

// age makes every file old, so that a scan is kept.
func (h home) age() {
	h.must(filepath.WalkDir(h.dir, func(path string, _ fs.DirEntry, _ error) error {
		return os.Chtimes(path, time.Time{}, time.Unix(1e9, 0))
	}))
}

func (h home) agent() *config.Agent { return h.config.Agent("main") }

func (h home) lists(want string) {
	h.Helper()
	var lines []string
	for _, skill := range h.List(h.agent()) {
		lines = append(lines, skill.Name+": "+skill.Description)
	}
	for _, problem := range h.scan(h.agent()).problems {
		lines = append(lines, "! "+problem.reason)
	}
	if got := strings.Join(lines, "; "); !strings.HasPrefix(got, want) || !strings.Contains(want, "!") && got != want {
		h.Errorf("got %q, want %q", got, want)
	}
}

func TestFrontMatterAsPeopleWriteIt(t *testing.T) {
	const plain = "tides: Use when: asked"
	for text, want := range map[string]string{
		"---\nname: tides\ndescription: Use when: asked\n---\n":                                plain,
		"\uFEFF---\r\nname: 'tides'\r\ndescription: \"Use when: asked\" # why\r\n---\r\nBody":  plain,
		"\n--- \n# note\nName:tides\ndescription: >-\n  Use when:\n\n  asked\nlicense: x\n---": plain,
		"---\ndescription: |\n  Use\n  name: it\n---\n":                                        "folder: Use name: it",
		"---\ndescription: Two\n  lines\nname: 12\n...\n":                                      "12: Two lines",
		"---\ndescription: [beta] Tides\n---\n":                                                "folder: [beta] Tides",
		"---\ndescription: >\n  Padded\x00\n---\n":                                             "folder: Padded",
		"# Tides\n":                                "! it must start with front matter",
		"---\ndescription: open\n":                 "! it must start with front matter",
		"---\nname: tides\n---\n":                  "! its front matter has no description",
		"---\ndescription: d\nmetadata: {a\n---\n": "! its metadata cannot be read",
	} {
		h := newHome(t, config.Config{})
		h.put("skills/folder/SKILL.md", text)
		h.lists(want)
	}
}

func TestGates(t *testing.T) {
	for head, listed := range map[string]bool{
		`metadata: {"openclaw":{"requires":{"bins":["tide"],"env":["SET"],"config":["skills.entries"]}}}`: true,
		"metadata:\n  {\n    \"openclaw\": { \"requires\": { \"bins\": [\"tide\", \"moon\"], }, },\n  }":  false,
		"metadata:\n  openclaw:\n    requires:\n      anyBins: moon, tide":                                true,
		`metadata: '{"clawdbot":{"requires":{"env":["UNSET"]}}}'`:                                         false,
		`metadata: {openclaw: {requires: {config: [browser.enabled]}}}`:                                   false,
		`metadata: {openclaw: {always: true, requires: {bins: [moon]}}}`:                                  true,
		`metadata: {openclaw: {always: true, os: [win32]}}`:                                               false,
		`metadata: {openclaw: {os: [` + runtime.GOOS + `]}}`:                                              true,
		`metadata: {openclaw: {skillKey: "off"}}`:                                                         false,
		`disable-model-invocation: true`:                                                                  false,
		`name: "off"`:                                                                                     false,
		`name: unlisted`:                                                                                  false,
	} {
		t.Run(head, func(t *testing.T) {
			h := newHome(t, config.Config{
				Skills: config.Skills{Entries: map[string]config.SkillEntry{"off": {Enabled: new(false)}}},
				Agents: config.Agents{Defaults: config.AgentDefaults{Skills: []string{"a", "off"}}},
			})
			h.put("bin/tide", "")
			h.add("skills/a", "description: d\n"+head)
			h.lists(map[bool]string{true: "a: d"}[listed])
		})
	}
}

func TestEveryChangeIsSeenAndNothingElseIsReadAgain(t *testing.T) {
	h := newHome(t, config.Config{})
	h.lists("")
	h.add("skills/b", "description: shared")
	h.add("skills/.git/x", "description: hidden")
	h.add("skills/b/examples/x", "description: nested")
	h.put("skills/group/c/notes.md", "")
	h.put("bin/other", "")
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() { h.add("workspace/skills/z", "name: b\ndescription: own") }, "b: own"},
		{func() { h.add("workspace/skills/z", "name: a\ndescription: own") }, "a: own; b: shared"},
		{func() { h.add("skills/group/c", "description: c\nmetadata: {openclaw: {requires: {bins: [moon]}}}") }, "a: own; b: shared"},
		{func() { h.put("bin/moon", "") }, "a: own; b: shared; c: c"},
		{func() { h.must(os.RemoveAll(h.dir + "/workspace")) }, "b: shared; c: c"},
	} {
		h.age()
		if first, second := h.List(h.agent()), h.List(h.agent()); &first[0] != &second[0] {
			t.Error("unchanged skills were read again")
		}
		step.change()
		h.lists(step.want)
	}
}

func TestLinks(t *testing.T) {
	h := newHome(t, config.Config{})
	h.add("elsewhere/a", "description: linked")
	h.put("workspace/skills/README", "")
	h.must(os.Symlink(h.dir+"/elsewhere/a", h.dir+"/workspace/skills/a"))
	h.lists("! it links out of the workspace")

	h.config.Skills.Load.AllowSymlinkTargets = []config.Path{config.Path(h.dir + "/elsewhere")}
	h.Catalog = New(h.config, nil, h.logger)
	h.lists("a: linked")

	h.put("skills/b/README", "")
	h.must(os.Symlink("../../elsewhere/a/SKILL.md", h.dir+"/skills/b/SKILL.md"))
	h.must(os.Symlink(".", h.dir+"/skills/loop"))
	h.lists(`a: linked; ! "SKILL.md": path escapes`)
}

func BenchmarkList(b *testing.B) {
	for _, count := range []int{0, 50} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			h := newHome(b, config.Config{})
			for i := range count {
				h.add(fmt.Sprint("skills/", i), "description: d")
			}
			h.age()
			for b.Loop() {
				h.List(h.agent())
			}
		})
	}
}
