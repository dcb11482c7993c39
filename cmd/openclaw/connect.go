package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/openclaw-go/openclaw/adapters/configfile"
	"github.com/openclaw-go/openclaw/adapters/protocol"
	"github.com/openclaw-go/openclaw/adapters/server"
	"github.com/openclaw-go/openclaw/adapters/server/guard"
	"github.com/openclaw-go/openclaw/domain/config"
)

// connectFlags say which gateway a command talks to over the WebSocket.
type connectFlags struct {
	url, token, password string
	port, timeoutMs      int
}

func (f *connectFlags) add(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.url, "url", "", "the gateway, as ws://HOST:PORT (default: the one in the config)")
	set.IntVar(&f.port, "port", 0, "the port of the gateway on this machine (default gateway.port, else 18789)")
	set.StringVar(&f.token, "token", "", "its token (default: the one in the config, else the generated one)")
	set.StringVar(&f.password, "password", "", "its password")
	set.IntVar(&f.timeoutMs, "timeout", 10_000, "milliseconds to wait")
}

// options finds the gateway and its credential. A stored credential never goes to an address from the command line.
func (f *connectFlags) options(a *app) (protocol.Options, error) {
	o := protocol.Options{URL: f.url, Auth: protocol.Auth{Token: f.token, Password: f.password}, Name: "cli", Version: version}
	if o.URL != "" {
		if f.token+f.password == "" {
			return o, errors.New("--url needs --token or --password")
		}
		return o, nil
	}
	load := configfile.Load
	if f.token+f.password != "" { // There is no need to run the programs that give secrets.
		load = configfile.Inspect
	}
	loaded, err := load(a.paths, a.environ)
	if err != nil {
		return o, err
	}
	g := loaded.Config.Gateway
	token, password := g.Auth.Token, g.Auth.Password
	if g.Mode == config.GatewayRemote && f.port == 0 {
		if o.URL = string(g.Remote.URL); o.URL == "" {
			return o, errors.New(`gateway.mode is "remote", so gateway.remote.url must be set`)
		}
		token, password = g.Remote.Token, g.Remote.Password
	} else {
		g.Port = cmp.Or(f.port, g.Port)
		var address string
		if address, err = server.Address(g); err == nil && token+password == "" {
			token, err = guard.ReadToken(a.paths.StateDir)
		}
		o.URL = "ws://" + reachable(address)
	}
	if f.token+f.password == "" {
		o.Auth = protocol.Auth{Token: string(token), Password: string(password)}
	}
	return o, err
}

// reachable is where this machine finds a listener, which may be on all its addresses.
func reachable(listening string) string {
	if host, port, _ := net.SplitHostPort(listening); host == "" || net.ParseIP(host).IsUnspecified() {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return listening
}

// shownURL is a gateway's address without what a URL can hide.
func shownURL(o protocol.Options) *url.URL {
	parsed, err := url.Parse(o.URL)
	if err != nil {
		return &url.URL{Path: "an invalid address"}
	}
	return &url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path}
}

// talk connects, and runs work within the time allowed.
func (f *connectFlags) talk(ctx context.Context, o protocol.Options, work func(context.Context, *protocol.Client) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(f.timeoutMs)*time.Millisecond, errors.New("no answer within "+strconv.Itoa(f.timeoutMs)+" ms"))
	defer cancel()
	defer progress.start()()
	client, err := protocol.Dial(ctx, o)
	if _, refused := errors.AsType[*protocol.Error](err); refused {
		return err
	} else if err != nil {
		if failed, is := errors.AsType[*url.Error](err); is {
			err = failed.Err
		}
		return fmt.Errorf("no gateway answers at %s (`openclaw gateway` starts one): %w", shownURL(o), cmp.Or(context.Cause(ctx), err))
	}
	defer client.Close()
	return work(ctx, client)
}

// ask calls one method that takes nothing.
func ask[Result any](cmd *cobra.Command, f *connectFlags, o protocol.Options, method protocol.Method[protocol.None, Result]) (result Result, err error) {
	err = f.talk(cmd.Context(), o, func(ctx context.Context, client *protocol.Client) (err error) {
		result, err = method.Call(ctx, client, protocol.None{})
		return err
	})
	return result, err
}
