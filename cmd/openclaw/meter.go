package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

// progress is the process's one line of progress, on stderr if that is a terminal.
var progress = &meter{to: os.Stderr, visible: term.IsTerminal(int(os.Stderr.Fd()))}

const (
	meterEvery = 100 * time.Millisecond
	wipeLine   = "\r\x1b[K"
)

// meter goes by the clock, so that it also shows work that cannot say how far it is, such as waiting for the log.
type meter struct {
	to      io.Writer
	visible bool
	// percent is 0 while it is not known.
	percent atomic.Int64

	mu sync.Mutex
	// waits counts the starts that have not been stopped.
	waits int
	began time.Time
	timer *time.Timer
	drawn bool
	// busy says that the terminal has had other output since the last tick, and midLine that it ended within a line.
	busy, midLine bool
}

// start shows the line until stop. Meanwhile all other output must go through beside.
func (m *meter) start() (stop func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.waits++; m.waits == 1 {
		m.percent.Store(0)
		m.began, m.busy, m.timer = time.Now(), false, time.AfterFunc(meterEvery, m.tick)
	}
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.waits--; m.waits == 0 {
			m.timer.Stop()
			m.wipe()
		}
	}
}

// set takes a part's progress. Once that part is done, nothing is known of the next.
func (m *meter) set(done, total int64) {
	if done >= total {
		done, total = 0, 1
	}
	m.percent.Store(100 * done / total)
}

func (m *meter) tick() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.waits == 0 || !m.visible {
		return
	}
	if !m.busy && !m.midLine {
		line := fmt.Sprintf("working for %.1f s", time.Since(m.began).Seconds())
		if percent := m.percent.Load(); percent > 0 {
			line += fmt.Sprintf(": %d%%", percent)
		}
		fmt.Fprint(m.to, wipeLine, line)
		m.drawn = true
	}
	m.busy = false
	m.timer.Reset(meterEvery)
}

func (m *meter) wipe() {
	if m.drawn {
		m.drawn = false
		fmt.Fprint(m.to, wipeLine)
	}
}

// beside keeps the line out of the way of what is written to w. A pipe counts, since its reader may print.
func (m *meter) beside(w io.Writer) io.Writer {
	file, isFile := w.(*os.File)
	if !m.visible || !isFile {
		return w
	}
	if info, err := file.Stat(); err == nil && info.Mode()&os.ModeNamedPipe == 0 && !term.IsTerminal(int(file.Fd())) {
		return w
	}
	return sharedTerminal{m, w}
}

type sharedTerminal struct {
	meter *meter
	to    io.Writer
}

// Write holds the line back for as long as it blocks, as it does on a pager.
func (s sharedTerminal) Write(text []byte) (int, error) {
	m := s.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.wipe(); len(text) > 0 {
		m.busy, m.midLine = true, text[len(text)-1] != '\n'
	}
	return s.to.Write(text)
}
