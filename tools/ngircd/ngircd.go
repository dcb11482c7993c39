// Package ngircd runs a real IRC server on loopback, which does not slow its clients down.
package ngircd

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const settings = `[Global]
	Name = irc.test
	Listen = 127.0.0.1
	Ports = %d
	Password = %s
	MotdPhrase = hello
	[Limits]
	MaxConnectionsIP = 0
	MaxPenaltyTime = 0
	[Options]
	DNS = no
	Ident = no
	PAM = no
	IncludeDir = %s
	`

// Program finds the server, which Debian keeps outside a user's PATH.
func Program() (string, error) {
	for _, name := range []string{"ngircd", "/usr/sbin/ngircd"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("ngircd is not installed: on Debian, apt-get install ngircd")
}

// Server is one that listens.
type Server struct {
	*net.TCPAddr
	cmd *exec.Cmd
}

// Start keeps its config in an empty folder. It tries again, since another may take a port in the moment that it is free.
func Start(folder, password string) (s *Server, err error) {
	for range 5 {
		if s, err = start(folder, password); err == nil {
			break
		}
	}
	return s, err
}

func start(folder, password string) (*Server, error) {
	program, err := Program()
	if err != nil {
		return nil, err
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	conf := filepath.Join(folder, "settings") // not *.conf, which IncludeDir would read again
	s := &Server{free.Addr().(*net.TCPAddr), exec.Command(program, "--nodaemon", "--config", conf)}
	out, err := s.cmd.StdoutPipe()
	if err := errors.Join(err, os.WriteFile(conf, fmt.Appendf(nil, settings, s.Port, password, folder), 0o600), free.Close()); err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	var said strings.Builder
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if fmt.Fprintln(&said, lines.Text()); strings.Contains(lines.Text(), "Now listening on") {
			go func() { _, _ = io.Copy(io.Discard, out) }()
			return s, nil
		}
	}
	s.Stop()
	return nil, fmt.Errorf("ngircd did not listen:\n%s", &said)
}

// Stop kills it.
func (s *Server) Stop() {
	_ = s.cmd.Process.Kill() // it may have ended
	_ = s.cmd.Wait()         // the signal is its error
}
