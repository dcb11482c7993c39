package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/openclaw-go/openclaw/adapters/channel/child"
	"github.com/openclaw-go/openclaw/domain/config"
)

const (
	largestMessage = sdk.DefaultMaxLineLength
	// lastWords is how long a program has to end by itself, once its input is closed.
	lastWords = 500 * time.Millisecond
)

var errTooLarge = fmt.Errorf("it sent a message of more than %d MB", largestMessage>>20)

// runProgram is connect over a program's standard input and output.
func (s *server) runProgram(ctx context.Context) error {
	theirInput, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	output, theirOutput := io.Pipe()
	cmd := s.command()
	cmd.Stdin, cmd.Stdout = theirInput, theirOutput
	process, err := child.Start(cmd)
	if _ = theirInput.Close(); err != nil {
		return err
	}
	defer process.Stop()
	go func() {
		<-process.Exited
		_ = theirOutput.Close() // never fails
	}()

	_, err = s.hold(ctx, &sdk.IOTransport{Reader: onlyMessages(output), Writer: input})
	_ = input.Close() // it may be closed already
	select {
	case <-process.Exited:
	case <-time.After(lastWords):
	}
	return fmt.Errorf("%w; %w", err, process.Ending())
}

func (s *server) command() *exec.Cmd {
	arguments := make([]string, len(s.settings.Args))
	for i, argument := range s.settings.Args {
		arguments[i] = string(argument)
	}
	program := s.settings.Command
	for _, dir := range filepath.SplitList(string(s.settings.Env["PATH"])) {
		if found, err := exec.LookPath(filepath.Join(dir, program)); err == nil && !strings.Contains(program, "/") && filepath.IsAbs(found) {
			program = found
		}
	}
	cmd := exec.Command(program, arguments...)
	cmd.Dir, cmd.Env = string(s.settings.Cwd), environment(s.owner.Environ, s.settings.Env)
	return cmd
}

// environment is the few of our variables that any program needs, and the server's own.
func environment(ours []string, own map[string]config.Unrecorded) []string {
	basic := []string{"HOME", "LANG", "LC_ALL", "LC_CTYPE", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"}
	env := []string{} // nil would hand on all of ours
	for _, variable := range ours {
		if name, _, _ := strings.Cut(variable, "="); slices.Contains(basic, name) {
			env = append(env, variable)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		env = append(env, name+"="+string(own[name]))
	}
	return env
}

// onlyMessages leaves out the banners and logs that some servers print among their messages, and at which the SDK would hang up.
func onlyMessages(output io.ReadCloser) io.ReadCloser {
	messages, sink := io.Pipe()
	go func() {
		defer output.Close()
		lines := bufio.NewScanner(output)
		lines.Buffer(nil, largestMessage)
		for lines.Scan() {
			if line := bytes.TrimSpace(lines.Bytes()); bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`)) {
				_, _ = sink.Write(append(slices.Clip(line), '\n')) // with no reader left, the rest is drained
			}
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			sink.CloseWithError(errTooLarge)
		}
		_ = sink.Close() // never fails, and keeps an earlier error
	}()
	return messages
}

// httpClient leaves redirects to the SDK, which follows them only within the origin, so the headers go nowhere else.
func httpClient(headers map[string]config.Secret) *http.Client {
	return &http.Client{Transport: withHeaders(headers)}
}

type withHeaders map[string]config.Secret

func (h withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range h {
		request.Header.Set(name, string(value))
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil && !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") { // the SDK bounds each event
		response.Body = bounded{http.MaxBytesReader(nil, response.Body, largestMessage)}
	}
	return response, err
}

// bounded rewords http.MaxBytesReader's error, which speaks of a request and names no limit.
type bounded struct{ io.ReadCloser }

func (b bounded) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		err = errTooLarge
	}
	return n, err
}
