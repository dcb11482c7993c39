package socket

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/adapters/protocol"
	"github.com/openclaw-go/openclaw/adapters/server/view"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/directive"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/llm"
	"github.com/openclaw-go/openclaw/domain/routing"
	"github.com/openclaw-go/openclaw/domain/state"
)

func (s *Server) defaults(agent string) protocol.Defaults {
	return defaultsOf(s.config(), s.config().Agent(agent).Model.Primary)
}

func defaultsOf(cfg *config.Config, ref string) protocol.Defaults {
	model, _ := cfg.Model(ref)
	return protocol.Defaults{ModelProvider: model.Provider, Model: model.ID, ContextTokens: model.ContextWindow}
}

func (s *Server) list(r request, p protocol.ListParams) (protocol.SessionList, error) {
	list, err := one(r.life, s, control.Sessions, control.SessionsRequest{
		Agent: p.AgentID, AllAgents: p.AgentID == "", Search: p.Search, ActiveMinutes: p.ActiveMinutes, Limit: view.Limit(cmp.Or(p.Limit, 100)),
	})
	return protocol.SessionList{SessionList: list, TS: now(), Defaults: s.defaults(cmp.Or(p.AgentID, s.config().DefaultAgent()))}, err
}

func (s *Server) describe(_ request, p protocol.KeyParams) (described protocol.Described, err error) {
	session, err := s.session(p.AgentID, p.Key)
	if err == nil && session.ID != "" {
		described.Session = new(control.RowOf(s.config(), session, now()))
	}
	return described, err
}

// named is for the methods that change a session, where a missing key must not come to mean the main one.
func (s *Server) named(p protocol.KeyParams) (*state.Session, error) {
	if strings.TrimSpace(p.Key) == "" {
		return nil, errors.New("give the session's key")
	}
	return s.session(p.AgentID, p.Key)
}

func (s *Server) changed(key string) (protocol.Changed, error) {
	session, err := s.session("", key)
	return protocol.Changed{
		OK: true, Key: key, Entry: control.RowOf(s.config(), session, now()),
		Resolved: defaultsOf(s.config(), cmp.Or(session.Settings.Model, s.config().Agent(session.Agent).Model.Primary)),
	}, err
}

func (s *Server) patch(r request, p protocol.PatchParams) (changed protocol.Changed, err error) {
	session, err := s.named(p.KeyParams)
	if err != nil {
		return changed, err
	}
	if p.GroupActivation != "" {
		return changed, errors.New("send /activation in the group itself")
	}
	// These two commands have no word for the default.
	agent := s.config().Agent(session.Agent)
	if p.VerboseLevel == protocol.Default {
		p.VerboseLevel = protocol.Setting(agent.VerboseDefault)
	}
	if p.ReasoningLevel == protocol.Default {
		p.ReasoningLevel = protocol.Setting(agent.ReasoningDefault)
	}
	for _, change := range []struct {
		command directive.Name
		value   protocol.Setting
	}{
		{directive.Model, p.Model}, {directive.Think, p.ThinkingLevel}, {directive.Verbose, p.VerboseLevel}, {directive.Reasoning, p.ReasoningLevel},
	} {
		if change.value == "" {
			continue
		}
		text := fmt.Sprintf("/%s %s", change.command, change.value)
		if !s.takes(change.command, string(change.value), text) {
			return changed, fmt.Errorf("/%s does not take %.80q", change.command, change.value)
		}
		if _, err := s.command(r, session, text, nil); err != nil {
			return changed, err
		}
	}
	return s.changed(session.Key)
}

// takes reports whether a command would set its value. In a chat a wrong one gets only a polite reply, or goes to the model.
func (s *Server) takes(command directive.Name, value, text string) bool {
	if command == directive.Model {
		model, known := s.config().Model(value)
		return value == string(protocol.Default) || known && s.config().AllowsModel(model)
	}
	d := directive.Parse(text)
	return d.Only && (d.Think == nil || !d.Think.Invalid) && (d.Verbose == nil || !d.Verbose.Invalid) && (d.Reasoning == nil || !d.Reasoning.Invalid)
}

func (s *Server) reset(r request, p protocol.KeyParams) (protocol.Changed, error) {
	session, err := s.named(p)
	if err == nil {
		_, err = s.command(r, session, "/reset", nil)
	}
	if err != nil {
		return protocol.Changed{}, err
	}
	return s.changed(session.Key)
}

func (s *Server) compact(r request, p protocol.KeyParams) (done protocol.Compacted, err error) {
	session, err := s.named(p)
	if err != nil {
		return done, err
	}
	result, err := s.command(r, session, "/compact", func(e event.Event) {
		if compacted, is := e.Body.(*event.SessionCompacted); is {
			done.Compacted, done.Result.TokensBefore = true, compacted.TokensBefore
		}
	})
	if done.OK, done.Key = result.Status == "ok", session.Key; !done.Compacted {
		done.Reason = result.Summary
		for _, said := range result.Result.Payloads {
			done.Reason = said.Text
		}
	}
	return done, err
}

func (s *Server) search(_ request, p protocol.SearchParams) (protocol.Found, error) {
	if strings.TrimSpace(p.Text) == "" {
		return protocol.Found{}, errors.New("give the text to look for")
	}
	if p.SessionKey == "" {
		return view.Search(s.host.Journal, "", p)
	}
	session, err := s.session("", p.SessionKey)
	if err != nil {
		return protocol.Found{}, err
	}
	return view.Search(s.host.Journal, session.Key, p)
}

func (s *Server) erase(r request, p protocol.EraseParams) (protocol.Erased, error) {
	session, err := s.named(protocol.KeyParams{Key: p.Key})
	if err != nil {
		return protocol.Erased{}, err
	}
	erased, err := one(r.life, s, control.Erase, control.EraseRequest{Session: session.Key, DryRun: p.DryRun})
	return protocol.Erased{Events: erased.Events, DryRun: p.DryRun}, err
}

func agentsOf(cfg *config.Config) protocol.Agents {
	list := protocol.Agents{DefaultID: cfg.DefaultAgent(), MainKey: "main", Scope: string(cmp.Or(cfg.Session.Scope, config.ScopePerSender))}
	for _, id := range cfg.AgentIDs() {
		agent := cfg.Agent(id)
		model, _ := cfg.Model(agent.Model.Primary)
		info := protocol.AgentInfo{
			ID: id, Name: cmp.Or(agent.Name, agent.Identity.Name), Emoji: agent.Identity.Emoji,
			MainSessionKey: string(routing.MainKey(cfg, id)), StandIn: model.API == llm.Echo,
		}
		info.Model.Primary = model.Ref()
		list.Agents = append(list.Agents, info)
	}
	return list
}

func modelsOf(cfg *config.Config) (list protocol.Models) {
	for _, ref := range cfg.ModelRefs() {
		model, _ := cfg.Model(ref)
		list.Models = append(list.Models, protocol.Model{Provider: model.Provider, ID: model.ID, Name: cfg.ModelName(model), ContextWindow: model.ContextWindow, Reasoning: model.Reasoning})
	}
	return list
}

func commands() (list protocol.Commands) {
	for _, info := range directive.Commands {
		list.Commands = append(list.Commands, protocol.Command{
			Name: string(info.Name), TextAliases: []string{"/" + string(info.Name)}, Usage: info.Usage,
			Description: info.Description, AcceptsArgs: strings.Contains(info.Usage, " "),
		})
	}
	return list
}
