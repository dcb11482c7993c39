// Package fakeimessage is a strict fake of `imsg rpc` and the Messages database behind it, written from imsg's manual.
package fakeimessage

import (
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"testing"
	"time"
)

// The cast.
const (
	Ana       = "+15550000007"
	AnaChat   = 1
	GroupChat = 2
)

// Row is a message in chat.db, as imsg prints it.
type Row struct {
	ID          int64     `json:"id"`
	GUID        string    `json:"guid"`
	ChatID      int64     `json:"chat_id"`
	ChatGUID    string    `json:"chat_guid"`
	IsGroup     bool      `json:"is_group"`
	Sender      string    `json:"sender"`
	IsFromMe    bool      `json:"is_from_me"`
	OwnAddress  string    `json:"destination_caller_id,omitzero"`
	Text        string    `json:"text"`
	CreatedAt   time.Time `json:"created_at"`
	ThreadGUID  string    `json:"thread_originator_guid,omitzero"`
	Attachments []File    `json:"attachments"`
}

// File is an attachment.
type File struct {
	Path string `json:"original_path"`
	MIME string `json:"mime_type"`
}

type database struct{ rows []Row }

// Mac is the Messages of one user, which any number of imsg processes share.
type Mac struct {
	// DBPath is the --db that leads a process to this Mac.
	DBPath  string
	observe func(Sent)

	mu      sync.Mutex
	changed *sync.Cond
	db      *database // nil while it cannot be read
	last    time.Time
	sent    []Sent
	next    []Outcome
	links   []net.Conn
	// overflowIn counts the rows that a subscription still gives before its buffer is full; 0 for any number.
	overflowIn int
}

// New serves a Mac for the length of a test.
func New(t *testing.T) *Mac {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return Serve(listener, func(Sent) {})
}

// Serve serves a Mac until the listener is closed, and shows each send to observe, which must not call the Mac.
func Serve(listener net.Listener, observe func(Sent)) *Mac {
	m := &Mac{DBPath: listener.Addr().String(), observe: observe, db: &database{}}
	m.changed = sync.NewCond(&m.mu)
	go func() {
		for link, err := listener.Accept(); err == nil; link, err = listener.Accept() {
			m.change(func() { m.links = append(m.links, link) })
			go (&process{Mac: m, link: link}).serve()
		}
	}()
	return m
}

// RunIfProgram turns a test binary that was started as `imsg rpc --db Mac.DBPath` into one, and then never returns.
func RunIfProgram() {
	if len(os.Args) != 4 || os.Args[1] != "rpc" || os.Args[2] != "--db" {
		return
	}
	link, err := net.Dial("tcp", os.Args[3])
	if err == nil {
		go func() {
			_, _ = io.Copy(link, os.Stdin)
			_ = link.Close()
		}()
		_, err = io.Copy(os.Stdout, link)
	}
	fmt.Fprintln(os.Stderr, "the fake has gone:", err)
	os.Exit(1)
}

func (m *Mac) change(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	m.changed.Broadcast()
}

// Add appends a row. Unless it says otherwise, Ana has just sent it in her direct chat.
func (m *Mac) Add(row Row) Row {
	m.change(func() { row = m.add(row) })
	return row
}

func (m *Mac) add(row Row) Row {
	row.ID, row.ChatID = int64(len(m.db.rows))+1, max(row.ChatID, AnaChat)
	row.IsGroup = row.ChatID == GroupChat
	if row.GUID == "" {
		row.GUID = rand.Text()
	}
	if row.Sender == "" {
		row.Sender = Ana
	}
	if row.CreatedAt.IsZero() {
		m.last = slices.MaxFunc([]time.Time{time.Now().Truncate(time.Millisecond), m.last.Add(time.Millisecond)}, time.Time.Compare)
		row.CreatedAt = m.last
	}
	m.db.rows = append(m.db.rows, row)
	return row
}

// Replace puts another chat.db in place. A subscription stays with the old one.
func (m *Mac) Replace(rows ...Row) {
	m.change(func() {
		m.db = &database{}
		for _, row := range rows {
			m.add(row)
		}
	})
}

// Deny takes Full Disk Access away.
func (m *Mac) Deny() { m.change(func() { m.db = nil }) }

// OverflowAfter ends a subscription once it has given that many more rows.
func (m *Mac) OverflowAfter(rows int) { m.change(func() { m.overflowIn = rows }) }

// Started counts the imsg processes so far.
func (m *Mac) Started() (count int) {
	m.change(func() { count = len(m.links) })
	return count
}

// CrashNewest ends the imsg process that started last.
func (m *Mac) CrashNewest() { m.change(func() { _ = m.links[len(m.links)-1].Close() }) }

// Crash ends every imsg process.
func (m *Mac) Crash() {
	m.change(func() {
		for _, link := range m.links {
			_ = link.Close()
		}
	})
}
