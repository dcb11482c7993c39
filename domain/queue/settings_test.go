package queue

import (
	"testing"

	"github.com/openclaw-go/openclaw/domain/config"
)

func TestResolveNamesWhatDecided(t *testing.T) {
	cfg := &config.Config{}
	cfg.Messages.Queue = config.Queue{Cap: 3, ByChannel: map[string]config.QueueMode{"discord": config.Collect}}
	for _, c := range []struct {
		channel  string
		override Override
		want     Settings
	}{
		{"irc", Override{}, Settings{config.Steer, 500, 3, config.DropSummarize, "messages.queue.mode", "messages.queue.cap"}},
		{"discord", Override{Mode: "unheard-of"}, Settings{config.Collect, 500, 3, config.DropSummarize, "messages.queue.byChannel.discord", "messages.queue.cap"}},
		{"discord", Override{config.Interrupt, new(0), 9, config.DropNew}, Settings{config.Interrupt, 0, 9, config.DropNew, "/queue", "/queue"}},
	} {
		if got := Resolve(cfg, c.channel, c.override); got != c.want {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
}
