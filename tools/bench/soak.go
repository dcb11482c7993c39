package main

import (
	"fmt"
	"net/http"
	"time"
)

// soak keeps up a mixed load, and looks at the gateway after each part of it, once it is at rest.
func (b *bench) soak() (columns []column) {
	const parts, chats, gap = 6, 500, 100 * time.Millisecond
	s := b.site(b.ours)
	s.start()
	s.settle()
	// Each kind of work has sessions of its own, and most of them grow for the whole soak.
	work := []func(n int){
		func(n int) { s.hello(int64(firstChat + n%chats)) },
		func(n int) { s.hello(int64(5*firstChat + n)) },
		func(n int) { s.ask(int64(2*firstChat+n%chats), useTool) },
		func(n int) { s.ask(int64(3*firstChat+n%chats), "/new start again") },
		func(n int) { s.complete(n % chats) },
		func(n int) {
			web := s.webChat()
			defer web.client.Close()
			web.firstToken(n % chats)
		},
	}
	done := make([]int, len(work))
	for part := 1; part <= parts; part++ {
		end, turns := time.Now().Add(b.soakFor/parts), 0
		atOnce(len(work), func(kind int) {
			for ; time.Now().Before(end); done[kind]++ {
				work[kind](done[kind])
				s.pause(gap)
			}
		})
		for _, n := range done {
			turns += n
		}
		s.settle()
		metrics := s.request(http.MethodGet, "/metrics", nil)
		columns = append(columns, column{fmt.Sprint("After ", (b.soakFor * time.Duration(part) / parts).Round(time.Second)), []figure{
			{"Turns so far", float64(turns)}, s.memory("RSS", "VmRSS"), s.memory("Anonymous memory", "RssAnon"),
			{"Goroutines", value(numberAfter(metrics, "go_goroutines "))}, s.openFiles("Open files"),
		}})
	}
	return columns
}
