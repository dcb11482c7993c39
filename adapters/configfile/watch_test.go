package configfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// watch returns a function that waits until a reload gives a port, or an error with some text.
func watch(t *testing.T, p Paths) (await func(want string)) {
	t.Parallel()
	reloads, first := make(chan string, 100), must(Load(p, nil))
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		Watch(t.Context(), p, nil, first, func(loaded *Loaded, err error) {
			if err != nil {
				reloads <- err.Error()
			} else {
				reloads <- fmt.Sprint("port ", loaded.Config.Gateway.Port, " token ", string(loaded.Config.Gateway.Auth.Token))
			}
		})
	})
	return func(want string) {
		t.Helper()
		for seen := ""; !strings.Contains(seen, want); {
			select {
			case seen = <-reloads:
			case <-time.After(time.Minute):
				t.Fatalf("no reload gave %q; the last gave %q", want, seen)
			}
		}
	}
}

func TestWatchReportsABadFileAndLeavesItAlone(t *testing.T) {
	p := home(t, "{gateway:{port:1}}")
	await := watch(t, p)
	write(t, p.Config, "{gateway:{po")
	await("the text ends here")
	same(t, contents(p.Config), "{gateway:{po")
	same(t, os.Remove(p.Config), nil)
	await("the file is gone")
	write(t, p.Config+".new", "{gateway:{port:2}}")
	same(t, os.Rename(p.Config+".new", p.Config), nil)
	await("port 2")
}

func TestWatchFollowsNewIncludesAndVariables(t *testing.T) {
	p := home(t, "{}")
	await := watch(t, p)
	write(t, p.Config, "{gateway:{$include:'a/b/gateway'}}")
	await("cannot read")
	write(t, filepath.Join(p.StateDir, "a/b/gateway"), "{port:2,auth:{token:'${T}'}}")
	await("port 2")
	write(t, filepath.Join(p.StateDir, ".env"), "T=fresh")
	await("token fresh")
}

func TestWatchReportsANewFileThatIsTooLarge(t *testing.T) {
	p := home(t, "{}", "next", strings.Repeat("#", 1<<20+1))
	await := watch(t, p)
	same(t, os.Rename(filepath.Join(p.StateDir, "next"), filepath.Join(p.StateDir, ".env")), nil)
	await("larger than 1 MiB")
}

func TestWatchFindsAFolderMadeLaterAndFollowsLinks(t *testing.T) {
	p := must(Locate(lookup("HOME=" + t.TempDir())))
	await := watch(t, p)
	current := filepath.Join(p.Home, "current")
	write(t, filepath.Join(p.Home, "v1/c"), "{gateway:{port:1}}")
	write(t, filepath.Join(p.Home, "v2/c"), "{gateway:{port:3}}")
	same(t, []error{os.Symlink("v1", current), os.Mkdir(p.StateDir, 0o700), os.Symlink("../current/c", p.Config)}, make([]error, 3))
	await("port 1 ")
	write(t, filepath.Join(p.Home, "v1/c"), "{gateway:{port:2}}")
	await("port 2")
	same(t, []error{os.Symlink("v2", current+".new"), os.Rename(current+".new", current)}, make([]error, 2))
	await("port 3")
}
