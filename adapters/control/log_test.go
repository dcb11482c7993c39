package control

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/openclaw-go/openclaw/adapters/configfile"
	"github.com/openclaw-go/openclaw/adapters/engine"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/projections/sessionfiles"
	"github.com/openclaw-go/openclaw/projections/statestore"
	"github.com/openclaw-go/openclaw/tools/loggen"
)

func TestVerifyLogFindsABodyRemovedOffTheRecord(t *testing.T) {
	r := record(t, "")
	r.turns("one")
	r.must(r.Flush())
	r.eraseWords(1, r.host.Synced())
	wantAll(t, ask(r, VerifyLog, "")[0].Problem, "lacks the bodies of 3 events", "took 0")
}

func TestRebuildMendsTheTranscriptThatVerifyLogNames(t *testing.T) {
	r := record(t, "")
	r.turns("a plum")
	if sound := ask(r, VerifyLog, "")[0]; !sound.OK || sound.Files != 2 {
		t.Fatalf("%+v", sound)
	}
	cfg, err := r.host.Config()
	r.must(err)
	session, err := FindSession(r.host, mainKey)
	r.must(err)
	path := sessionfiles.EntryOf(session, cfg.SessionStore(session.Agent)).SessionFile
	content, err := os.ReadFile(path)
	r.must(err)
	r.must(os.WriteFile(path, []byte(strings.Replace(string(content), "plum", "pear", 1)), 0o600))

	wantAll(t, ask(r, VerifyLog, "")[0].Problem, path, "openclaw rebuild")
	if rebuilt, after := ask(r, Rebuild, struct{}{})[0], ask(r, VerifyLog, "")[0]; len(rebuilt.Files.SetAside) != 1 || !after.OK {
		t.Errorf("%+v, and then %+v", rebuilt, after)
	}
}

func TestAGatewayHoldsMessagesUpForARebuildOnlyIfARowIsWrong(t *testing.T) {
	r := record(t, "")
	r.turns("one")
	r.must(r.Flush())
	loaded, err := configfile.Load(r.host.Paths, nil)
	r.must(err)
	gateway, err := r.host.Serve(loaded, nil)
	r.must(err)

	// This would wait for ever if the rebuild kept the engine from deciding.
	send := sync.OnceFunc(func() {
		_, err := gateway.Submit(engine.Input{Body: &event.ParkedReleased{}})
		r.must(err)
	})
	before := r.host.Synced()
	r.must(Rebuild.Run(t.Context(), r.host, struct{}{}, Out[Rebuilt]{Item: func(Rebuilt) error { return nil }, Progress: func(int64, int64) { send() }}))
	if after := ask(r, VerifyLog, "")[0]; !after.OK || after.Events == before {
		t.Errorf("after a rebuild amid traffic: %+v", after)
	}

	tx := r.host.Log.Begin()
	r.must(statestore.Write(tx, []state.Change{{Key: state.Key{Table: state.Spendings}}}))
	r.must(tx.Commit().Wait())
	wantAll(t, ask(r, VerifyLog, "")[0].Problem, "is missing")
	if rebuilt, after := ask(r, Rebuild, struct{}{})[0], ask(r, VerifyLog, "")[0]; rebuilt.Files.Sessions != 1 || !after.OK {
		t.Errorf("%+v, and then %+v", rebuilt, after)
	}
}

func TestAReloadThatWaitsForARebuildHoldsUpNoOtherCommand(t *testing.T) {
	r := record(t, "")
	r.turns("one")
	r.must(r.Flush())
	loaded, err := configfile.Load(r.host.Paths, nil)
	r.must(err)
	_, err = r.host.Serve(loaded, nil)
	r.must(err)

	reloaded := make(chan error)
	meanwhile := sync.OnceFunc(func() {
		go func() { reloaded <- r.host.Reload(loaded) }()
		awaitCallOf("(*Projector).Reconfigure")
		// This would wait for ever if the reload had locked the host.
		if list := ask(r, Sessions, SessionsRequest{})[0]; list.Count != 1 {
			t.Errorf("amid a rebuild: %+v", list)
		}
	})
	r.must(Rebuild.Run(t.Context(), r.host, struct{}{}, Out[Rebuilt]{Item: func(Rebuilt) error { return nil }, Progress: func(int64, int64) { meanwhile() }}))
	r.must(<-reloaded)
}

// awaitCallOf returns once some goroutine is inside a function. A wait for a mutex gives no other sign.
func awaitCallOf(function string) {
	for stacks := make([]byte, 1<<20); !strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), function); {
		runtime.Gosched()
	}
}

func TestALimitKeepsTheNewestSessionsAndCountsAll(t *testing.T) {
	r := record(t, "")
	r.Reload(loggen.Settings)
	for n := range 40 {
		r.Receive(loggen.Direct(strconv.Itoa(loggen.FirstSender+n), "1", "hello"))
		r.Settle()
	}
	all, few := ask(r, Sessions, SessionsRequest{})[0], ask(r, Sessions, SessionsRequest{Limit: 3})[0]
	sameKey := func(a, b SessionRow) bool { return a.Key == b.Key }
	if all.Count != 40 || few.TotalCount != 40 || !slices.EqualFunc(all.Sessions[:3], few.Sessions, sameKey) {
		t.Errorf("%d in all, and with a limit %+v", all.Count, few)
	}
}
