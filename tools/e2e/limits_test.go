package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/tools/fakemodel"
	"github.com/openclaw-go/openclaw/tools/world"
)

func TestAMessageMayHaveFourMegabytes(t *testing.T) {
	w := started(t)
	longest := "#long " + strings.Repeat("x", 4<<20-len("#long "))
	w.Has(w.Refused("agent", "--message-file", w.Write("over.txt", longest+"x")), "over the limit of 4 MB")
	w.Has(w.CLI("agent", "--message-file", w.Write("within.txt", longest)), "re #long")
}

func TestAChatsOverlongMessageIsCutAndHoldsUpNoOther(t *testing.T) {
	w := started(t)
	w.Say(ana, "#long "+strings.Repeat("é", 3<<20))
	w.Same(w.Ask(group, "#next"), "re #next")
	text := world.Only[*event.MessageReceived](w.Events())[0].Message.Text
	w.Same([]any{len(text) <= 4<<20, text[len(text)-35:]}, []any{true, "éé\n[… cut at the limit of 4 MB]"})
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
