package irc

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"github.com/openclaw-go/openclaw/domain/chat"
)

// question is a command with a PING behind it. A server works in order, so any refusal comes before the PONG.
type question struct {
	command ircmsg.Message
	token   string

	settled chan struct{}
	id      string
	refusal *ircmsg.Message
}

// ask returns once the server has dealt with a command, or with none, has shown that it is there. Its error is a *chat.SendError.
// Only one question is open at a time, so the server never holds more than a line of ours, however much it slows us down.
func (l *link) ask(ctx context.Context, commands ...ircmsg.Message) (id string, err error) {
	if err = l.asking.Take(ctx); err == nil {
		defer l.asking.Release()
		err = context.Cause(l.life)
	}
	if err != nil {
		return "", &chat.SendError{Fault: chat.Later, Detail: err.Error()}
	}
	q := &question{settled: make(chan struct{})}
	if len(commands) > 0 {
		q.command = commands[0]
	}
	l.mu.Lock()
	l.serial++
	l.asked, q.token = q, "openclaw"+strconv.Itoa(l.serial)
	l.mu.Unlock()

	if err := l.wire.write(append(commands, command("PING", q.token))...); err != nil {
		l.lost(err)
	}
	select {
	case <-q.settled:
	case <-l.life.Done():
	case <-time.After(patience):
		l.lost(errors.New("the server did not answer a ping"))
	case <-ctx.Done(): // A late answer would be taken for that of the next question.
		l.lost(context.Cause(ctx))
	}
	select {
	case <-q.settled:
	default:
		return "", &chat.SendError{Fault: chat.Unknown, Detail: context.Cause(l.life).Error()}
	}
	if q.refusal == nil {
		return q.id, nil
	}
	fault := chat.Rejected
	if code := q.refusal.Command; code == tryAgain || code == targetTooFast || code == tooManyTargets || code == unavailable {
		fault = chat.Later
	}
	return "", &chat.SendError{Fault: fault, Detail: fmt.Sprintf("the server refused %s %s: %s", q.command.Command, param(q.command, 0), l.quote(param(*q.refusal, -1)))}
}

func (q *question) settledBy(m ircmsg.Message, fromUs bool) bool {
	if m.Command == "PONG" {
		return param(m, -1) == q.token
	}
	target := fold(param(q.command, 0))
	if m.Command == "PRIVMSG" && fromUs && fold(param(m, 0)) == target && param(m, 1) == param(q.command, 1) {
		_, q.id = m.GetTag("msgid")
		return true
	}
	code, _ := strconv.Atoi(m.Command)
	isError := code >= 400 && code < 600 || m.Command == tooManyTargets || m.Command == callerID
	if target != "" && (isError && fold(param(m, 1)) == target ||
		m.Command == tryAgain && param(m, 1) == q.command.Command || m.Command == "FAIL" && param(m, 0) == q.command.Command) {
		q.refusal = &m
	}
	return false
}
