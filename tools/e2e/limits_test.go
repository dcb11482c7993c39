package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/openclaw-go/openclaw/tools/fakemodel"
)

func TestAMessageMayHaveFourMegabytes(t *testing.T) {
	w := started(t)
	longest := "#long " + strings.Repeat("x", 4<<20-len("#long "))
	w.Has(w.Refused("agent", "--message-file", w.Write("over.txt", longest+"x")), "over the limit of 4 MB")
	w.Has(w.CLI("agent", "--message-file", w.Write("within.txt", longest)), "re #long")
}

func TestAnAnswerPastItsLimitFailsOnlyItsRun(t *testing.T) {
	w := started(t)
	w.Model.Next(func(_ *fakemodel.Request, reply *fakemodel.Reply) {
		reply.Say(slices.Repeat([]string{strings.Repeat("x", 1<<20)}, 17)...)
	})
	w.Has(w.Refused("agent", "-m", "#endless"), "over the limit of 16 MB")
	w.Has(w.CLI("why", "--session", "main"), "over the limit of 16 MB")
	w.Same(w.Ask(ana, "#next"), "re #next")
}
