// Package api serves the HTTP endpoints by which programs start a turn: OpenAI's chat completions, and the hooks.
package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/openclaw-go/openclaw/adapters/engine"
	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/adapters/server/draft"
	"github.com/openclaw-go/openclaw/adapters/server/guard"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
)

const transferPatience = time.Minute

// API is the endpoints of a running gateway.
type API struct {
	Host   *host.Host
	Engine *engine.Engine
	Guard  *guard.Guard
	Drafts *draft.Board
}

func (a *API) config() *config.Config { return a.Engine.Rules().Config }

// from is the place of a program's messages. Its own chat keeps them, and their idempotency keys, apart from a person's.
func from(source string) chat.Place { return chat.Place{Address: chat.Address{Chat: source}} }

// Reply sends a JSON body.
func Reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

// statusError is a refusal with another status than 400.
type statusError struct {
	error
	status int
}

func (a *API) statusOf(err error) int {
	if known, is := errors.AsType[statusError](err); is {
		return known.status
	}
	if errors.Is(err, engine.ErrStopped) || a.Engine.DiskFull() != nil {
		return http.StatusServiceUnavailable
	}
	return http.StatusBadRequest
}

func readJSON(w http.ResponseWriter, r *http.Request, limit int, into any) error {
	// Once the body is in, a deadline would only end the request's context.
	deadline := http.NewResponseController(w)
	_ = deadline.SetReadDeadline(time.Now().Add(transferPatience))
	tooLarge := statusError{fmt.Errorf("the body is over the limit of %d bytes", limit), http.StatusRequestEntityTooLarge}
	if r.ContentLength > int64(limit) {
		return tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(limit)))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge
	} else if err != nil {
		return err
	}
	_ = deadline.SetReadDeadline(time.Time{})
	if err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), into); err != nil {
		return fmt.Errorf("the body is not the JSON that this endpoint takes: %w", err)
	}
	return nil
}

// Allows refuses a request of another method.
func Allows(w http.ResponseWriter, r *http.Request, method string) bool {
	if r.Method == method || r.Method == http.MethodHead && method == http.MethodGet {
		return true
	}
	w.Header().Set("Allow", method)
	http.Error(w, "this endpoint takes "+method, http.StatusMethodNotAllowed)
	return false
}
