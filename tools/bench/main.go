// Command bench measures the gateway from outside, between a fake Telegram and a fake model, and prints
// Markdown tables. It needs Linux. docs/performance.md has the method.
//
//	make bench BENCH='turn growth'
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// bench is one run.
type bench struct {
	ctx context.Context
	// The programs. Each serves when it is given "gateway".
	ours, floor, original, self string
	huge                        bool
	soakFor                     time.Duration

	dir   string
	sites []*site
	grown map[string]*site
}

type measurement struct {
	name, title string
	run         func(*bench) []column
	layout      func([]column) string
}

var measurements = []measurement{
	{"turn", "A turn, against the floor", (*bench).turn, table},
	{"fsync", "A slow disk", (*bench).fsync, table},
	{"growth", "A growing log", (*bench).growth, table},
	{"rewrite", "Rewriting sessions.json", (*bench).rewrite, table},
	{"history", "A long session", (*bench).history, table},
	{"runs", "Many runs at once", (*bench).runs, table},
	{"replies", "Long replies", (*bench).replies, table},
	{"interfaces", "Each interface", (*bench).interfaces, table},
	{"channels", "Each channel", (*bench).channels, table},
	{"bindings", "Many bindings", (*bench).bindings, table},
	{"commands", "Commands", (*bench).commands, table},
	{"limits", "Past each limit", (*bench).limits, list},
	{"soak", "A soak", (*bench).soak, table},
}

func main() {
	log.SetFlags(0)
	if len(os.Args) == 2 && os.Args[1] == "gateway" {
		serveOnSlowDisk()
		return
	}
	b := &bench{grown: map[string]*site{}}
	flag.StringVar(&b.ours, "openclaw", "bin/openclaw", "the program to measure")
	flag.StringVar(&b.floor, "floor", "bin/floor", "the program built from tools/bench/floor")
	flag.StringVar(&b.original, "original", "", "the original OpenClaw's program, to measure beside it; Node must be in the PATH")
	flag.BoolVar(&b.huge, "huge", false, "add a log of 10 million events, for which 10 GB of disk should be free")
	flag.DurationVar(&b.soakFor, "soak", time.Hour, "how long the table soak runs")
	flag.Usage = func() {
		log.Print("usage: bench [flags] [TABLE...]\n\nWithout a name, every table but soak is made.\n\n")
		for _, m := range measurements {
			log.Printf("  %-11s %s", m.name, m.title)
		}
		log.Println()
		flag.PrintDefaults()
	}
	flag.Parse()
	chosen := slices.DeleteFunc(slices.Clone(measurements), func(m measurement) bool {
		return flag.NArg() == 0 && m.name == "soak" || flag.NArg() > 0 && !slices.Contains(flag.Args(), m.name)
	})
	if len(chosen) < flag.NArg() {
		flag.Usage()
		os.Exit(2)
	}
	if !b.run(chosen) {
		os.Exit(1)
	}
}

// run goes on after a table that fails.
func (b *bench) run(chosen []measurement) (ok bool) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if b.original != "" {
		b.original = value(filepath.Abs(b.original))
	}
	b.dir = value(os.MkdirTemp("", "openclaw-bench-"))
	defer func() { must(os.RemoveAll(b.dir)) }()
	b.ctx, b.self = ctx, value(os.Executable())
	b.ours, b.floor = b.install(b.ours), b.install(b.floor)

	ok = true
	for _, m := range chosen {
		began := time.Now()
		if err := attempt(func() { fmt.Printf("### %s\n\n%s\n", m.title, m.layout(m.run(b))) }); err != nil {
			log.Printf("%s failed: %v", m.name, err)
			ok = false
		}
		for _, s := range b.sites {
			s.end(syscall.SIGKILL)
		}
		if log.Printf("%s took %.0f s", m.name, time.Since(began).Seconds()); ctx.Err() != nil {
			return false
		}
	}
	return ok
}

// install copies a program, as its users do. Linux maps a file that the linker has just written in larger pieces, which adds to its RSS.
func (b *bench) install(program string) string {
	installed := filepath.Join(value(os.MkdirTemp(b.dir, "")), filepath.Base(program))
	must(exec.CommandContext(b.ctx, "install", program, installed).Run())
	return installed
}

// failure is a panic that ends one table, since no figure after it could be trusted.
type failure struct{ error }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func value[T any](v T, err error) T {
	must(err)
	return v
}

func attempt(work func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default:
			panic(r)
		}
	}()
	work()
	return nil
}
