// Package webhook is the receiving end of the channels whose platform posts to the gateway's port.
package webhook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"sync"
	"sync/atomic"
	"time"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
)

const (
	bodyBytes = 1 << 20
	// checkEvery is how often the platform is asked, since there is no link that would break.
	checkEvery = time.Minute
	// doubtLife is how long a refused request counts against an account that has yet to accept one.
	doubtLife = 5 * time.Minute
)

// ErrAnonymous is Verify's answer to a request with no proof at all, which says nothing about our settings.
var ErrAnonymous = errors.New("the request carries no proof")

// Platform is what differs from one platform to the next.
type Platform interface {
	// Verify says why a request is not the platform's, and which key to check. It quotes nothing that a stranger can choose.
	// A *chat.SendError means that it cannot tell just now.
	Verify(request *http.Request, body []byte) error
	// Take delivers the messages in a verified body, which is JSON.
	Take(ctx context.Context, inbox channel.Inbox, body []byte) error
	// Check asks the platform whether the account works.
	Check(ctx context.Context) error
}

// Asker is a Platform with requests other than JSON events, whose answer it reads or shows.
type Asker interface {
	// Answer is offered each verified request before Take, and says whether it has dealt with it.
	Answer(request *http.Request, inbox channel.Inbox, body []byte) (text string, dealt bool, err error)
}

// Endpoint is one account's webhook.
type Endpoint struct {
	Path     string
	platform Platform
	unmount  func()
	mounted  <-chan struct{} // closed when the context that mounted it has ended

	proven  atomic.Bool
	doubt   atomic.Pointer[doubt]
	doubted chan struct{}
}

type doubt struct {
	reason error
	since  time.Time
}

// New makes an account's endpoint, at its webhookPath or the platform's usual one.
func New(account *config.Account, usualPath string, platform Platform) *Endpoint {
	return &Endpoint{Path: path.Join("/", cmp.Or(account.WebhookPath, usualPath)), platform: platform, doubted: make(chan struct{}, 1)}
}

// Receive returns when a check fails, so that health shows it. The path is served all the same until ctx ends:
// a platform that does not retry would lose what it posts during the pause.
func (e *Endpoint) Receive(ctx context.Context, inbox channel.Inbox) error {
	if err := e.mount(ctx, inbox); err != nil {
		return err
	}
	err := e.watch(ctx, inbox)
	if ctx.Err() != nil {
		e.unmount() // before we return, for the account that takes this one's place
		return ctx.Err()
	}
	return err
}

func (e *Endpoint) watch(ctx context.Context, inbox channel.Inbox) error {
	for {
		if err := cmp.Or(e.platform.Check(ctx), e.misgiving()); err != nil {
			return err
		}
		inbox.Connected()
		select {
		case <-time.After(checkEvery):
		case <-e.doubted:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (e *Endpoint) mount(ctx context.Context, inbox channel.Inbox) error {
	if e.unmount != nil && e.mounted == ctx.Done() {
		return nil
	}
	unmount, err := inbox.Mount(e.Path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status := e.answer(w, r, inbox); status == http.StatusRequestEntityTooLarge {
			http.Error(w, fmt.Sprintf("the body is over the limit of %d MB", bodyBytes>>20), status)
		} else if status != http.StatusOK {
			http.Error(w, http.StatusText(status), status)
		}
	}))
	if err == nil {
		e.unmount, e.mounted = sync.OnceFunc(unmount), ctx.Done()
		context.AfterFunc(ctx, e.unmount)
	}
	return err
}

func (e *Endpoint) answer(w http.ResponseWriter, r *http.Request, inbox channel.Inbox) (status int) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, bodyBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return http.StatusRequestEntityTooLarge
	} else if err != nil {
		return http.StatusBadRequest
	}
	err = e.platform.Verify(r, body)
	if _, undecided := errors.AsType[*chat.SendError](err); undecided {
		return http.StatusServiceUnavailable
	} else if err != nil {
		e.refused(err)
		return http.StatusUnauthorized
	}
	e.proven.Store(true)
	if asker, asks := e.platform.(Asker); asks {
		if text, dealt, err := asker.Answer(r, inbox, body); err != nil {
			return http.StatusServiceUnavailable
		} else if dealt {
			return succeed(w, "text/plain", text)
		}
	}
	switch {
	case !json.Valid(body):
		return http.StatusBadRequest
	case e.platform.Take(r.Context(), inbox, body) != nil:
		return http.StatusServiceUnavailable
	default:
		return succeed(w, "application/json", "{}")
	}
}

func succeed(w http.ResponseWriter, contentType, body string) (status int) {
	w.Header().Set("Content-Type", contentType)
	fmt.Fprint(w, body)
	return http.StatusOK
}

// refused notes the only sign that we get of a wrong secret. Once a request has passed, a stranger's no longer counts.
func (e *Endpoint) refused(reason error) {
	if errors.Is(reason, ErrAnonymous) || e.proven.Load() {
		return
	}
	e.doubt.Store(&doubt{reason, time.Now()})
	select {
	case e.doubted <- struct{}{}:
	default:
	}
}

func (e *Endpoint) misgiving() error {
	if d := e.doubt.Load(); d != nil && !e.proven.Load() && time.Since(d.since) < doubtLife {
		return fmt.Errorf("a request to %s was refused, and none has been accepted yet: %w", e.Path, d.reason)
	}
	return nil
}

// Decode reads valid JSON. It goes on past a field of an unexpected type, so that one odd event does not cost the others.
func Decode[T any](body []byte) (decoded T) {
	_ = json.Unmarshal(body, &decoded)
	return decoded
}
