package main

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// screen has a meter write to a buffer. It must be used in a bubble, whose clock is fake.
type screen struct {
	*meter
	t       *testing.T
	written strings.Builder
}

func newScreen(t *testing.T, visible bool) *screen {
	s := &screen{t: t}
	s.meter = &meter{to: &s.written, visible: visible}
	return s
}

func (s *screen) after(d time.Duration, want string) {
	s.t.Helper()
	<-time.After(d)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if got := s.written.String(); got != want {
		s.t.Errorf("got %q, want %q", got, want)
	}
	s.written.Reset()
}

func TestTheMeterShowsEveryPhaseAndCleansUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScreen(t, true)
		stop := s.start()
		s.after(meterEvery/2, "")
		s.after(meterEvery/2, wipeLine+"working for 0.1 s")
		s.set(1, 4)
		s.start()() // a wait within the wait
		s.after(meterEvery, wipeLine+"working for 0.2 s: 25%")
		s.set(4, 4)
		s.after(meterEvery, wipeLine+"working for 0.3 s")
		stop()
		s.after(time.Second, wipeLine)
	})
}

func TestTheMeterIsOnlyForATerminal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScreen(t, false)
		stop := s.start()
		s.after(time.Second, "")
		stop()
		s.after(0, "")
	})
}

func TestTheMeterGivesWayToAPipeButNotToAFile(t *testing.T) {
	reader, pipe, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	defer pipe.Close()
	file, err := os.Create(t.TempDir() + "/out")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	synctest.Test(t, func(t *testing.T) {
		s := newScreen(t, true)
		defer s.start()()
		write := func(to *os.File, text string) {
			if _, err := s.beside(to).Write([]byte(text)); err != nil {
				t.Fatal(err)
			}
		}
		write(file, "half a ")
		s.after(meterEvery, wipeLine+"working for 0.1 s")
		write(pipe, "half a ")
		s.after(3*meterEvery, wipeLine)
		write(pipe, "line\n")
		s.after(2*meterEvery, wipeLine+"working for 0.6 s")
	})
}
