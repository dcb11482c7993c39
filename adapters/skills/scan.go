package skills

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/adapters/tool"
	"github.com/openclaw-go/openclaw/adapters/tool/workspace"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/prompt"
)

const (
	skillFile          = "SKILL.md"
	largestFileMB      = 1
	deepest            = 6
	mostFolders        = 2000
	mostSkills         = 150
	longestName        = 100
	longestDescription = 1024
)

// scan is one reading of an agent's skills.
type scan struct {
	*Catalog
	agent *config.Agent

	skills   []prompt.Skill
	problems []problem
	named    map[string]bool
	folders  int

	stamps    map[string]stamp
	unsettled bool
}

func (c *Catalog) scan(agent *config.Agent) *scan {
	s := &scan{Catalog: c, agent: agent, named: map[string]bool{}, stamps: map[string]stamp{}}
	load := c.config.Skills.Load
	s.root(filepath.Join(string(agent.Workspace), "skills"), append([]config.Path{agent.Workspace}, load.AllowSymlinkTargets...))
	s.root(filepath.Join(c.config.Host.StateDir, "skills"), nil)
	for _, dir := range load.ExtraDirs {
		s.root(string(dir), nil)
	}
	slices.SortFunc(s.skills, func(a, b prompt.Skill) int { return cmp.Compare(a.Name, b.Name) })
	return s
}

// root reads a folder of skills. If there are bounds, a link must lead into one of them.
func (s *scan) root(dir string, bounds []config.Path) {
	if s.watch(dir).mode.IsDir() {
		s.folder(dir, bounds, 0)
	}
}

func (s *scan) folder(dir string, bounds []config.Path, depth int) {
	if s.folders++; s.folders > mostFolders {
		if s.folders == mostFolders+1 {
			s.report(dir, fmt.Errorf("only the first %d folders are searched", mostFolders))
		}
		return
	}
	if file := filepath.Join(dir, skillFile); s.watch(file) != (stamp{}) {
		s.report(file, s.skill(dir, bounds))
		return
	}
	if depth == deepest {
		return
	}
	s.watch(dir)
	entries, err := os.ReadDir(dir)
	s.report(dir, err)
	for _, entry := range entries {
		name := entry.Name()
		if below := filepath.Join(dir, name); name[0] != '.' && name != "node_modules" && stampOf(below).mode.IsDir() {
			s.folder(below, bounds, depth+1)
		}
	}
}

func (s *scan) report(path string, err error) {
	if err != nil {
		s.problems = append(s.problems, problem{path, err.Error()})
	}
}

// skill adds the skill in a folder, unless an earlier one has its name or it cannot be used here.
func (s *scan) skill(dir string, bounds []config.Path) error {
	target, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	if bounds != nil && !slices.ContainsFunc(bounds, func(bound config.Path) bool {
		_, err := workspace.Locate(string(bound), target)
		return err == nil
	}) {
		return errors.New("it links out of the workspace; add its target to skills.load.allowSymlinkTargets")
	}
	head, err := readFrontMatter(target)
	if err != nil {
		return err
	}
	needs, err := head.gates()
	name, description := cmp.Or(head.text("name"), filepath.Base(dir)), head.text("description")
	switch {
	case err != nil:
		return err
	case description == "":
		return errors.New("its front matter has no description")
	case len(name) > longestName || strings.ContainsAny(name+target, "\r\n"):
		return errors.New("its name must be one short line")
	case s.named[name]:
		return nil
	}
	s.named[name] = true
	manual := slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(head.text("disable-model-invocation")))
	if manual || !s.config.Skills.Entries[cmp.Or(needs.SkillKey, name)].On() || !s.config.AllowsSkill(s.agent, name) || !s.meets(needs) {
		return nil
	}
	if len(s.skills) == mostSkills {
		return fmt.Errorf("an agent can have at most %d skills", mostSkills)
	}
	s.skills = append(s.skills, prompt.Skill{Name: name, Description: tool.Clip(description, longestDescription, "…"), Path: filepath.Join(target, skillFile)})
	return nil
}

// readFrontMatter opens the file as the read tool will, so a link out of the folder is refused.
func readFrontMatter(dir string) (frontMatter, error) {
	file, err := workspace.Locate(dir, skillFile)
	if err != nil {
		return nil, err
	}
	text, err := file.ReadText(largestFileMB)
	if err != nil {
		return nil, err
	}
	return splitFrontMatter(text)
}

func (s *scan) meets(needs gates) bool {
	if len(needs.OS) > 0 && !slices.Contains(needs.OS, runtime.GOOS) {
		return false
	}
	all := func(list words, holds func(string) bool) bool {
		return !slices.ContainsFunc(list, func(word string) bool { return !holds(word) })
	}
	wanted := needs.Requires
	return needs.Always || all(wanted.Bins, s.hasProgram) && (len(wanted.AnyBins) == 0 || slices.ContainsFunc(wanted.AnyBins, s.hasProgram)) &&
		all(wanted.Env, func(name string) bool { return config.Getenv(s.environ, name) != "" }) && all(wanted.Config, s.isSet)
}

// hasProgram watches the folders of PATH, so that a skill appears when its program is installed.
func (s *scan) hasProgram(name string) bool {
	return slices.ContainsFunc(filepath.SplitList(config.Getenv(s.environ, "PATH")), func(dir string) bool {
		if !filepath.IsAbs(dir) {
			return false
		}
		s.watch(dir)
		_, err := exec.LookPath(filepath.Join(dir, name))
		return err == nil
	})
}
