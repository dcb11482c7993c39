package fakeimessage

import (
	"bytes"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"
)

type object = map[string]any

// Sent is a send that went out.
type Sent struct {
	To, Service, Region, Text, File string
	ChatID                          int64  `json:"chat_id"`
	ChatGUID                        string `json:"chat_guid"`
	ChatIdentifier                  string `json:"chat_identifier"`
	Content                         []byte `json:"-"`
}

// Outcome is how a send goes wrong.
type Outcome struct {
	Code int
	Data any
	Cut  bool // it is sent, and the process dies
}

// Next sets the outcome of the next send.
func (m *Mac) Next(outcome Outcome) { m.change(func() { m.next = append(m.next, outcome) }) }

// Sent lists the sends. File is a name, without its folder.
func (m *Mac) Sent() (sent []Sent) {
	m.change(func() { sent = slices.Clone(m.sent) })
	return sent
}

// process is one imsg. The Mac's lock guards it, and keeps its lines apart.
type process struct {
	*Mac
	link             net.Conn
	lastID, watching int
}

func (p *process) write(message object) {
	message["jsonrpc"] = "2.0"
	_ = json.NewEncoder(p.link).Encode(message)
}

func refusal(code int, data any) object {
	return object{"error": object{"code": code, "message": "Refused", "data": data}}
}

func strictly(text []byte, into any) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into) == nil
}

func (p *process) serve() {
	defer p.link.Close()
	defer p.change(func() { p.watching = 0 })
	for requests := json.NewDecoder(p.link); ; {
		var request struct {
			JSONRPC, Method string
			ID              any
			Params          json.RawMessage
		}
		if requests.Decode(&request) != nil || request.JSONRPC != "2.0" {
			return
		}
		p.change(func() {
			answer := p.answer(request.Method, request.Params)
			answer["id"] = request.ID
			p.write(answer)
		})
	}
}

func (p *process) answer(method string, params []byte) object {
	handle, known := map[string]func([]byte) object{
		"chats.list": p.chats, "messages.history": p.history, "watch.subscribe": p.subscribe, "watch.unsubscribe": p.unsubscribe, "send": p.send,
	}[method]
	switch {
	case !known: // as initialize is to an older imsg
		return refusal(-32601, method)
	case p.db == nil:
		return refusal(-32002, "authorization denied")
	}
	if answer := handle(params); answer != nil {
		return answer
	}
	return refusal(-32602, string(params))
}

func (p *process) newestFirst() []Row {
	return slices.SortedFunc(slices.Values(p.db.rows), func(a, b Row) int { return b.CreatedAt.Compare(a.CreatedAt) })
}

func (p *process) chats(text []byte) object {
	var params struct{ Limit int }
	if !strictly(text, &params) || params.Limit < 1 {
		return nil
	}
	chats := []object{}
	for _, row := range p.newestFirst() {
		if len(chats) < params.Limit && !slices.ContainsFunc(chats, func(c object) bool { return c["id"] == row.ChatID }) {
			chats = append(chats, object{"id": row.ChatID})
		}
	}
	return object{"result": object{"chats": chats}}
}

func (p *process) history(text []byte) object {
	var params struct {
		ChatID     int64 `json:"chat_id"`
		Limit      int
		Start, End time.Time
	}
	if !strictly(text, &params) || params.Limit < 1 || params.ChatID < 1 {
		return nil
	}
	rows := slices.DeleteFunc(p.newestFirst(), func(row Row) bool {
		return row.ChatID != params.ChatID || row.CreatedAt.Before(params.Start) || !params.End.IsZero() && !row.CreatedAt.Before(params.End)
	})
	return object{"result": object{"messages": rows[:min(len(rows), params.Limit)]}}
}

type watchParams struct {
	After       int `json:"since_rowid"`
	Start       time.Time
	Attachments bool
}

func (p *process) subscribe(text []byte) object {
	var params watchParams
	if !strictly(text, &params) {
		return nil
	}
	if params.After == 0 {
		params.After = len(p.db.rows)
	}
	p.lastID++
	p.watching = p.lastID
	go p.watch(p.watching, p.db, params)
	return object{"result": object{"subscription": p.watching}}
}

func (p *process) watch(id int, db *database, params watchParams) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for read := max(params.After, 0); p.watching == id; {
		if read >= len(db.rows) {
			p.changed.Wait()
			continue
		}
		row := db.rows[read]
		if read++; row.CreatedAt.Before(params.Start) {
			continue
		}
		if !params.Attachments {
			row.Attachments = nil
		}
		p.write(object{"method": "message", "params": object{"subscription": id, "message": row}})
		if p.overflowIn--; p.overflowIn == 0 {
			p.write(object{"method": "watch.overflow", "params": object{"subscription": id, "resume_after_rowid": read, "terminal": true}})
			return
		}
	}
}

func (p *process) unsubscribe(text []byte) object {
	var params struct{ Subscription int }
	if !strictly(text, &params) || params.Subscription != p.watching {
		return nil
	}
	p.watching = 0
	return object{"result": object{"ok": true}}
}

func (p *process) send(text []byte) object {
	var sent Sent
	if !strictly(text, &sent) {
		return nil
	}
	targets := slices.DeleteFunc([]bool{sent.To != "", sent.ChatID != 0, sent.ChatGUID != "", sent.ChatIdentifier != ""}, func(set bool) bool { return !set })
	if len(targets) != 1 || sent.Text+sent.File == "" || sent.ChatID > GroupChat || !slices.Contains([]string{"", "auto", "imessage", "sms"}, sent.Service) {
		return nil
	}
	if sent.File != "" {
		var err error
		if sent.Content, err = os.ReadFile(sent.File); err != nil {
			return nil
		}
		sent.File = filepath.Base(sent.File)
	}
	var outcome Outcome
	if len(p.next) > 0 {
		outcome, p.next = p.next[0], p.next[1:]
	}
	if outcome.Code != 0 {
		return refusal(outcome.Code, outcome.Data)
	}
	p.sent = append(p.sent, sent)
	p.observe(sent)
	row := p.add(Row{ChatID: sent.ChatID, IsFromMe: true, Text: sent.Text})
	if outcome.Cut {
		_ = p.link.Close()
	}
	return object{"result": object{"ok": true, "id": row.ID, "guid": row.GUID}}
}
