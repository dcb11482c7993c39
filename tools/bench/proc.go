package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// processes lists the gateway and its descendants.
func (s *site) processes() []int {
	pids := []int{s.gateway.Process.Pid}
	for i := 0; i < len(pids); i++ {
		for _, list := range value(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pids[i]))) {
			children, _ := os.ReadFile(list) // the thread may have ended
			for child := range strings.FieldsSeq(string(children)) {
				pids = append(pids, value(strconv.Atoi(child)))
			}
		}
	}
	return pids
}

// numberAfter reads the number that follows a label at the start of a line.
func numberAfter(text, label string) (n float64, err error) {
	_, rest, _ := strings.Cut(text, "\n"+label)
	if _, err = fmt.Sscan(rest, &n); err != nil {
		err = fmt.Errorf("read %s: %w", label, err)
	}
	return n, err
}

// memory adds up a field of /proc/PID/status.
func (s *site) memory(name, field string) figure {
	var kilobytes float64
	for i, pid := range s.processes() {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		n, err := numberAfter(string(status), field+":")
		if kilobytes += n; i == 0 { // a child may have ended
			must(err)
		}
	}
	return figure{name + ", MB", kilobytes / 1024}
}

func (s *site) openFiles(name string) figure {
	return figure{name, float64(len(value(os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.gateway.Process.Pid)))))}
}

func (s *site) cpu() (total time.Duration) {
	for i, pid := range s.processes() {
		var used unix.Timespec
		err := unix.ClockGettime(int32(^pid<<3|2), &used) // Linux's id for another process's CPU clock
		if total += time.Duration(used.Nano()); i == 0 {
			must(err)
		}
	}
	return total
}

// settle waits until the work that was put off is done, such as the session files, or gives up on a program that never rests.
func (s *site) settle() {
	const window, windows = 600 * time.Millisecond, 15
	for range windows {
		before := s.cpu()
		if s.pause(window); s.cpu()-before < time.Millisecond {
			return
		}
	}
}

// cpuOf is the gateway's CPU time for some work, and for what that put off.
func (s *site) cpuOf(work func()) time.Duration {
	before := s.cpu()
	work()
	s.settle()
	return s.cpu() - before
}

// disk is the bytes of the files in the home.
func (s *site) disk() (bytes int64) {
	must(filepath.WalkDir(s.home, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(info.Name(), "output") { // a file may have gone
			bytes += info.Size()
		}
		return nil
	}))
	return bytes
}
