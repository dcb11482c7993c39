package directive

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/inbound"
	"github.com/openclaw-go/openclaw/domain/internal/vectors"
	"github.com/openclaw-go/openclaw/domain/platform"
	"github.com/openclaw-go/openclaw/domain/queue"
)

func expect[T any](t *testing.T, v vectors.Case, got T) {
	t.Helper()
	if diff := cmp.Diff(vectors.Decode[T](t, v.Want), got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

type levelVector struct {
	Level          string
	Reset, Invalid bool
}

// UnmarshalJSON reads a case's raw word as invalid if it gave no level and no reset.
func (l *levelVector) UnmarshalJSON(data []byte) error {
	var written struct {
		Level, Raw string
		Reset      bool
	}
	err := json.Unmarshal(data, &written)
	*l = levelVector{written.Level, written.Reset, written.Raw != "" && written.Level == "" && !written.Reset}
	return err
}

func vectorOf[T ~string](level *Level[T]) *levelVector {
	if level == nil {
		return nil
	}
	return &levelVector{string(level.Value), level.Reset, level.Invalid}
}

func TestVectors(t *testing.T) { vectors.Run(t, vectors.Directives, checkVector) }

func checkVector(t *testing.T, v vectors.Case) {
	switch v.Op {
	case "replyTag", "responsePrefix", "prefixTemplate", "shortModel":
		t.Skip("a rule of the way out")
	}
	in := vectors.Decode[struct {
		Text, Channel, AccountID     string
		HasMedia                     bool
		Config                       config.Config
		Session, Inline              queue.Override
		PluginDebounceMs, OverrideMs *int
	}](t, v.Input)
	cfg := &in.Config
	switch v.Op {
	case "parse":
		d := Parse(in.Text)
		expect(t, v, struct {
			Cleaned                   string
			DirectiveOnly             bool
			Think, Verbose, Reasoning *levelVector
			Queue                     *QueueChange
		}{d.Cleaned, d.Only, vectorOf(d.Think), vectorOf(d.Verbose), vectorOf(d.Reasoning), d.Queue})
	case "queueSettings":
		if in.PluginDebounceMs != nil { // we have no plugins; theirs ranks just above the global setting
			cfg.Messages.Queue.DebounceMs = in.PluginDebounceMs
		}
		s := queue.Resolve(cfg.Prepare(), in.Channel, in.Inline.Over(in.Session))
		expect(t, v, queue.Override{Mode: s.Mode, DebounceMs: &s.DebounceMs, Cap: s.Cap, Drop: s.Drop})
	case "inboundDebounce":
		cfg.Channels = map[string]config.Channel{in.Channel: {ChannelSettings: config.ChannelSettings{DebounceMs: in.OverrideMs}}}
		expect(t, v, *cfg.Prepare().Account(in.Channel, config.MainAccount).DebounceMs)
	case "historyLimit":
		expect(t, v, platform.Of(in.Channel).HistoryLimit(cfg.Prepare().Account(in.Channel, config.AccountID(in.AccountID))))
	case "shouldDebounce":
		m := chat.Message{Text: in.Text}
		if in.HasMedia {
			m.Attachments = []chat.Attachment{{Kind: chat.Image}}
		}
		_, isCommand := ParseCommand(in.Text, nil)
		expect(t, v, inbound.Debounces(m, isCommand))
	default:
		t.Fatal("unknown op")
	}
}
