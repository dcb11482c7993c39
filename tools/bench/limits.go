package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// The caps on each trial. An input is a gigabyte or endless, unless an outer limit would stop it first, so a program that read it whole would die.
const (
	memoryCapMB = 512
	timeCap     = 10 * time.Second
	gigabyte    = 1 << 30
)

// A trial is an input far past its limit.
type trial struct {
	name string
	// cause is what the refusal must say.
	cause string
	// offer returns the refusal.
	offer func(*capped) string
}

// capped is a site whose program runs under the caps, with a model that can misbehave.
type capped struct {
	*site
	peers *peers
}

func (b *bench) limits() (columns []column) {
	program := filepath.Join(b.dir, "capped")
	must(os.WriteFile(program, fmt.Appendf(nil, "#!/bin/sh\nulimit -d %d && exec \"$CAPPED\" \"$@\"\n", memoryCapMB<<10), 0o700))
	for _, t := range trials {
		if err := attempt(func() { columns = append(columns, column{t.name, b.try(program, t)}) }); err != nil {
			must(fmt.Errorf("%s: %w", t.name, err))
		}
	}
	return columns
}

// try gives each trial a gateway of its own, so that the peak is that trial's.
func (b *bench) try(program string, t trial) []figure {
	ctx, cancel := context.WithTimeout(b.ctx, timeCap)
	defer cancel()
	c := &capped{site: b.site(program)}
	c.ctx, c.env = ctx, append(c.env, "CAPPED="+b.ours)
	defer c.servePeers()()
	c.start()
	defer c.stop()
	c.hello(firstChat)

	var refusal string
	took := timed(func() { refusal = t.offer(c) })
	if !strings.Contains(refusal, t.cause) {
		must(fmt.Errorf("the refusal does not say %q: %.500s\nthe gateway last printed:\n%s", t.cause, refusal, c.lastOutput()))
	}
	c.hello(firstChat)
	return []figure{ms("To the refusal", took), c.memory("Peak RSS", "VmHWM")}
}
