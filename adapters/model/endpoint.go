package model

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/llm"
)

const (
	maxErrorBytes = 64 << 10
	drainTime     = 2 * time.Second
)

// httpClient sets no limit on a call's time: the run's watchdog does.
var httpClient = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second}, // or one dead connection stalls every retry
		MaxIdleConnsPerHost: 256,
		IdleConnTimeout:     90 * time.Second,
		DisableCompression:  true,
	},
}

// Decoder reads one wire's response into a Draft.
type Decoder interface {
	// Event takes the data of a server-sent event, and reports whether it was the last.
	Event(data []byte) (last bool, err error)
	// Whole takes the response of a server that did not stream.
	Whole(data []byte) error
}

// Endpoint is where a wire's requests go.
type Endpoint struct {
	Name     string
	Provider config.Provider
	// Path is added to the base URL, less any part with which that already ends.
	Path string
}

// Post makes a call as Client.Stream describes. The provider's own headers replace those given.
func (e Endpoint) Post(ctx context.Context, header http.Header, body []byte, onDelta func(llm.Delta), decoder func(*Draft) Decoder) (llm.Answer, error) {
	draft := &Draft{onDelta: onDelta}
	var answer llm.Answer
	err := e.exchange(ctx, header, body, draft, decoder(draft))
	if err == nil {
		answer, err = draft.answer()
	}
	switch {
	case err == nil:
		return answer, nil
	case ctx.Err() != nil:
		return llm.Answer{Text: draft.text.String()}, ctx.Err()
	default:
		return llm.Answer{Text: draft.text.String()}, e.failure(err)
	}
}

func (e Endpoint) exchange(ctx context.Context, header http.Header, body []byte, draft *Draft, decoder Decoder) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// The request outlives ctx once it is answered, so that its connection can be drained and kept.
	detached, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, hangUp)()
	response, err := e.send(detached, header, body)
	if err != nil {
		hangUp()
		return err
	}
	defer func() { go drain(response.Body, hangUp) }()

	if response.StatusCode != http.StatusOK {
		defer time.AfterFunc(drainTime, hangUp).Stop()
		text, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status says enough without it
		return Classify(response.StatusCode, response.Header, text)
	}
	return read(response.Body, draft, decoder)
}

func (e Endpoint) send(ctx context.Context, header http.Header, body []byte) (*http.Response, error) {
	if variable := e.Provider.MissingKey; variable != "" {
		return nil, &llm.Failure{Fault: llm.Auth, Detail: fmt.Sprintf("no API key; set %s or models.providers.%s.apiKey", variable, e.Name)}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSpace(string(e.Provider.BaseURL)), bytes.NewReader(body))
	if err != nil || request.URL.Host == "" || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return nil, &llm.Failure{Fault: llm.Invalid, Detail: fmt.Sprintf("models.providers.%s.baseUrl is not an http or https URL", e.Name)}
	}
	request.URL.Path = joinPath(request.URL.Path, e.Path)
	request.Header = header
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "openclaw-go")
	for name, value := range e.Provider.Headers {
		header.Set(name, string(value))
	}
	return do(request)
}

// do takes another connection if a kept one turns out to be dead, as llama.cpp leaves it after each stream.
func do(request *http.Request) (*http.Response, error) {
	request.Header["Idempotency-Key"] = nil // not sent; lets net/http do so when the read fails
	response, err := httpClient.Do(request)
	if failed, ok := errors.AsType[*net.OpError](err); ok && (failed.Op == "write" || failed.Op == "readfrom") {
		request = request.Clone(request.Context())
		request.Body, _ = request.GetBody() // it is in memory
		response, err = httpClient.Do(request)
	}
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		return nil, quoting.Err
	}
	return response, err
}

func joinPath(base, path string) string {
	base = strings.TrimRight(base, "/")
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '/') {
		if strings.HasSuffix(base, path[:end]) {
			return base + path[end:]
		}
	}
	return base + path
}

func drain(body io.ReadCloser, hangUp func()) {
	defer time.AfterFunc(drainTime, hangUp).Stop()
	_, _ = io.CopyN(io.Discard, body, maxErrorBytes)
	body.Close()
	hangUp()
}
