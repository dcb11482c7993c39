package configfile

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"strconv"
	"strings"

	"github.com/openclaw-go/openclaw/domain/config"
)

// CheckExposure refuses a gateway that other machines can reach and that has no credential of the user's choosing.
func CheckExposure(g config.Gateway) error {
	host, _ := netip.ParseAddr(g.CustomBindHost)
	exposed := g.Bind == config.BindLAN || g.Bind == config.BindTailnet ||
		g.Bind == config.BindCustom && !host.IsLoopback() && g.CustomBindHost != "localhost"
	if exposed && g.Auth.Token == "" && g.Auth.Password == "" {
		wanted := "gateway.auth.token or OPENCLAW_GATEWAY_TOKEN"
		if g.Auth.Mode == config.AuthPassword {
			wanted = "gateway.auth.password or OPENCLAW_GATEWAY_PASSWORD"
		}
		return fmt.Errorf(`other machines could reach the gateway, and it has no credential: set %s, or set gateway.bind to "loopback"`, wanted)
	}
	return nil
}

// settleGateway takes in the OPENCLAW_GATEWAY_* variables.
func (l *loader) settleGateway(g *config.Gateway) {
	section := l.root.get("gateway")
	if port := section.get("port"); g.Port > math.MaxUint16 || port.str() == "0" {
		l.errors.add(port, "must be from 1 to %d", math.MaxUint16)
	}
	if written := strings.TrimSpace(l.getenv("OPENCLAW_GATEWAY_PORT")); written != "" {
		port, err := strconv.ParseUint(written[strings.LastIndexByte(written, ':')+1:], 10, 16) // Compose files give host:port
		if g.Port = int(port); err != nil || port == 0 {
			l.errors.addAt(place{}, "OPENCLAW_GATEWAY_PORT", "must be a port from 1 to %d", math.MaxUint16)
		}
	}

	l.settleAuth(&g.Auth, section.get("auth"))
	if g.Bind == config.BindCustom && g.CustomBindHost == "" {
		l.errors.add(section.get("bind"), "needs gateway.customBindHost")
	} else if err := CheckExposure(*g); err != nil {
		l.errors.add(section.get("bind"), "%v", err)
	}
}

// settleAuth leaves only the credentials that the mode accepts.
func (l *loader) settleAuth(auth *config.GatewayAuth, section *node) {
	auth.Token = cmp.Or(auth.Token, l.secretVariable("OPENCLAW_GATEWAY_TOKEN"))
	auth.Password = cmp.Or(auth.Password, l.secretVariable("OPENCLAW_GATEWAY_PASSWORD"))
	switch mode := section.get("mode"); auth.Mode {
	case config.AuthToken:
		auth.Password = ""
	case config.AuthPassword:
		if auth.Password == "" {
			l.warnings.add(mode, "no password is set, so only the generated token gets in")
		} else if auth.Token != "" {
			l.warnings.add(mode, "only the password gets in, although a token is set too")
		}
		auth.Token = ""
	case config.AuthNone, config.AuthTrustedProxy:
		l.warnings.add(mode, "%q is not supported, so every client needs the gateway's token or password", auth.Mode)
	}
}

// settleHooks leaves the hooks off unless they have a token and a path of their own.
func (l *loader) settleHooks(c *config.Config) {
	hooks, section := &c.Hooks, l.root.get("hooks")
	switch {
	case !hooks.Enabled:
	case hooks.Token == "":
		hooks.Enabled = false
		l.warnings.add(section.get("enabled"), "the hooks stay off until hooks.token is set")
	case hooks.Prefix() == "/":
		l.errors.add(section.get("path"), `must be a path of its own, such as "/hooks"`)
	case hooks.Token == c.Gateway.Auth.Token || hooks.Token == c.Gateway.Auth.Password:
		l.warnings.add(section.get("token"), "is the gateway's own credential, so whoever can call a hook can do all that you can")
	}
}

// secretVariable reads a credential from the environment, where a template may have left its placeholder.
func (l *loader) secretVariable(name string) config.Secret {
	value := strings.TrimSpace(l.getenv(name))
	if reference.MatchString(value) {
		l.warnings.addAt(place{}, name, "this credential is left empty: it holds a placeholder")
		return ""
	}
	return config.Secret(value)
}
