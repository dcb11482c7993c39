// Package skills finds the SKILL.md folders that an agent can use.
package skills

import (
	"encoding/json"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/prompt"
)

// Catalog lists skills under one config. It reads them again only when a file or folder has changed.
type Catalog struct {
	config  *config.Config
	environ []string
	logger  *slog.Logger
	// settings is the config as plain JSON values, for the skills that ask for a setting.
	settings func() any

	mu    sync.Mutex
	scans map[string]*scan // by agent
}

// New makes a catalog. environ decides which programs and variables there are.
func New(cfg *config.Config, environ []string, logger *slog.Logger) *Catalog {
	return &Catalog{config: cfg, environ: environ, logger: logger, scans: map[string]*scan{}, settings: sync.OnceValue(func() (settings any) {
		if text, err := json.Marshal(cfg); err == nil {
			_ = json.Unmarshal(text, &settings) // it has just been encoded
		}
		return settings
	})}
}

// List gives an agent's skills by name. The caller must not change the slice.
func (c *Catalog) List(agent *config.Agent) []prompt.Skill {
	c.mu.Lock()
	last := c.scans[agent.ID]
	c.mu.Unlock()
	if last != nil && last.current() {
		return last.skills
	}
	next := c.scan(agent)
	for _, problem := range next.problems {
		if last == nil || !slices.Contains(last.problems, problem) {
			c.logger.Warn("a skill is left out", "path", problem.path, "error", problem.reason)
		}
	}
	if last != nil || len(next.skills)+len(next.problems)+next.folders > 0 { // agents need not be listed, so there is no bound on their ids
		c.mu.Lock()
		c.scans[agent.ID] = next
		c.mu.Unlock()
	}
	return next.skills
}

// A problem is a skill that is broken, rather than switched off or waiting for what it requires.
type problem struct{ path, reason string }

// isSet reports whether a dotted path of the config has a value that is not false, zero or empty.
func (c *Catalog) isSet(path string) bool {
	value := c.settings()
	for key := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value != nil && value != false && value != "" && value != 0.0
}

// stamp is how a file or folder stood. That of a missing one is zero.
type stamp struct {
	modified, size int64
	mode           os.FileMode
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.ModTime().UnixNano(), info.Size(), info.Mode()}
}

// settling is how long after a change a second one may leave the same stamp, since a file's clock moves in ticks.
const settling = 50 * time.Millisecond

// watch notes that the scan depends on a path, before that is read.
func (s *scan) watch(path string) stamp {
	now := stampOf(path)
	s.stamps[path] = now
	s.unsettled = s.unsettled || time.Since(time.Unix(0, now.modified)).Abs() < settling
	return now
}

func (s *scan) current() bool {
	for path, then := range s.stamps {
		if stampOf(path) != then {
			return false
		}
	}
	return !s.unsettled
}
