package config

import "cmp"

// Exec says which commands the exec tool may run, globally or for one agent.
type Exec struct {
	Security       ExecSecurity `json:"security,omitzero"`
	Ask            ExecAsk      `json:"ask,omitzero"`
	Host           ExecHost     `json:"host,omitzero"`
	Allowlist      []string     `json:"allowlist,omitzero"`
	TimeoutSeconds int          `json:"timeoutSeconds,omitzero"`
}

// Exec gives an agent's settings over the global ones. By default nothing is listed, so each command is asked about.
func (c *Config) Exec(agent *Agent) Exec {
	own, shared := agent.Tools.Exec, c.Tools.Exec
	if own.Allowlist == nil {
		own.Allowlist = shared.Allowlist
	}
	return Exec{
		Security:       cmp.Or(own.Security, shared.Security, ExecAllowlist),
		Ask:            cmp.Or(own.Ask, shared.Ask, AskOnMiss),
		Host:           cmp.Or(own.Host, shared.Host, OnAuto),
		Allowlist:      own.Allowlist,
		TimeoutSeconds: cmp.Or(own.TimeoutSeconds, shared.TimeoutSeconds, 30*60),
	}
}

// ExecKey is the path of an exec setting: the agent's if it sets its own, else the global one.
func (a *Agent) ExecKey(name string) string {
	own := a.Tools.Exec
	if name == "security" && own.Security != "" || name == "ask" && own.Ask != "" || name == "host" && own.Host != "" || name == "allowlist" && own.Allowlist != nil {
		return "agents.list[" + a.ID + "].tools.exec." + name
	}
	return "tools.exec." + name
}

// ExecSecurity is which commands may run unasked.
type ExecSecurity string

// The values of ExecSecurity.
const (
	ExecDeny      ExecSecurity = "deny"
	ExecAllowlist ExecSecurity = "allowlist"
	ExecFull      ExecSecurity = "full"
)

// Choices lists the values.
func (ExecSecurity) Choices() []string { return []string{"deny", "allowlist", "full"} }

// ExecAsk is when the owner is asked about a command.
type ExecAsk string

// The values of ExecAsk.
const (
	AskOff    ExecAsk = "off"
	AskOnMiss ExecAsk = "on-miss"
	AskAlways ExecAsk = "always"
)

// Choices lists the values.
func (ExecAsk) Choices() []string { return []string{"off", "on-miss", "always"} }

// ExecHost is where commands run.
type ExecHost string

// The values of ExecHost. There are no nodes here, so OnNode runs nothing.
const (
	OnAuto    ExecHost = "auto"
	OnSandbox ExecHost = "sandbox"
	OnNode    ExecHost = "node"
)

// Choices lists the values.
func (ExecHost) Choices() []string { return []string{"auto", "gateway", "sandbox", "node"} }

// WorkspaceAccess is what a sandboxed command may do with the workspace. Unset, the owner's may write and a guest's sees none.
type WorkspaceAccess string

// The values of WorkspaceAccess that the rules test for.
const (
	ReadWorkspace  WorkspaceAccess = "ro"
	WriteWorkspace WorkspaceAccess = "rw"
)

// Choices lists the values.
func (WorkspaceAccess) Choices() []string { return []string{"none", "ro", "rw"} }
