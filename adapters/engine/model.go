package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/openclaw-go/openclaw/adapters/model/wire"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/gateway"
	"github.com/openclaw-go/openclaw/domain/llm"
	"github.com/openclaw-go/openclaw/domain/prompt"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/projections/conversation"
	"github.com/openclaw-go/openclaw/projections/journal"
)

// silencePatience is how long a model may show no progress, unless its provider's timeoutSeconds says otherwise.
const silencePatience = 5 * time.Minute

// readyCall builds the request of one attempt. The attempt's results are the last blocks, if there are any, and then the answer or the failure.
func (e *Engine) readyCall(ctx context.Context, early journal.Journal, key string, owed state.CallModel) func() []Input {
	rules, model := e.Rules(), owed.Request.Model
	answered := &event.ModelAnswered{Model: model.Ref(), API: model.API, Price: rules.Config.Price(model)}
	var body []byte
	err := e.guarded(func() (err error) {
		body, err = e.buildRequest(ctx, early, rules, owed, answered)
		return err
	})
	return func() (last []Input) {
		began := time.Now()
		if err == nil {
			err = e.guarded(func() (err error) {
				view := e.present(ctx, key, owed)
				defer func() { last = view.close() }()
				answered.Answer, err = e.stream(ctx, rules, model, body, view.write)
				return err
			})
		}
		took := event.Result{TookMs: time.Since(began).Milliseconds()}
		if err == nil {
			answered.Result = took
			return append(last, Input{owed.Stream, owed.Call, answered})
		}
		failure := llm.Failure{Fault: llm.Invalid, Detail: err.Error()}
		if known, is := errors.AsType[*llm.Failure](err); is {
			failure = *known
		}
		return []Input{{owed.Stream, owed.Call, &event.ModelFailed{Result: took, Request: answered.Request, Failure: failure}}}
	}
}

// buildRequest encodes the call, and notes in its result what it takes to encode it again.
func (e *Engine) buildRequest(ctx context.Context, early journal.Journal, rules *gateway.Rules, owed state.CallModel, result *event.ModelAnswered) (body []byte, err error) {
	call := conversation.Call{Stream: owed.Stream, Seq: owed.Call, Request: owed.Request}
	if !owed.Request.Attempt.Compact {
		agent, briefing, toolbox := rules.Config.Agent(owed.Agent), rules.Briefing(owed), rules.Toolbox(owed)
		if e.Skills != nil && briefing.ReadsSkills() {
			briefing.Skills = e.Skills(agent)
		}
		files, err := ReadWorkspace(agent, briefing.Files())
		if err != nil {
			return nil, err
		}
		call.System = e.scrub(briefing.System(files))
		for _, t := range e.Tools(ctx) {
			spec := t.Spec()
			if allowed, _ := toolbox.Allows(spec.Name); allowed {
				call.Tools = append(call.Tools, spec)
			}
		}
		schemas, err := json.Marshal(call.Tools)
		if err != nil {
			return nil, err
		}
		if result.Request.System, err = e.journal.Put([]byte(call.System)); err != nil {
			return nil, err
		}
		if result.Request.Tools, err = e.journal.Put(schemas); err != nil {
			return nil, err
		}
	}

	request, summary, err := e.histories.Request(early, call)
	if err != nil {
		return nil, err
	}
	body, err = wire.Encode(request)
	result.Summary, result.Request.SHA256, result.Request.Tokens = summary, digest(body), prompt.Tokens(request)
	return body, err
}

func digest(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

// RecordedRequest builds again the request of the ModelRequested at call, from what its result recorded.
// exact says that it has the recorded hash: it has not if some of its words have since been erased.
func RecordedRequest(j journal.Journal, call event.Seq, recorded event.Request) (body []byte, exact bool, err error) {
	asked, err := j.Event(call)
	if err != nil {
		return nil, false, err
	}
	requested, kept := asked.Body.(*event.ModelRequested)
	if !kept {
		return nil, false, fmt.Errorf("event %d is %s, not a model call", call, asked.Body.Kind())
	}
	again := conversation.Call{Stream: asked.Stream, Seq: call, Request: *requested}
	if recorded.System != "" {
		system, systemErr := j.Blob(recorded.System)
		schemas, toolsErr := j.Blob(recorded.Tools)
		if err := cmp.Or(systemErr, toolsErr, json.Unmarshal(schemas, &again.Tools)); err != nil {
			return nil, false, err
		}
		again.System = string(system)
	}
	request, _, err := new(conversation.Cache).Request(j, again)
	if err != nil {
		return nil, false, err
	}
	body, err = wire.Encode(request)
	return body, digest(body) == recorded.SHA256, err
}

// stream calls the provider under a watchdog.
func (e *Engine) stream(ctx context.Context, rules *gateway.Rules, model llm.Model, body []byte, onDelta func(llm.Delta)) (llm.Answer, error) {
	provider := rules.Config.Models.Providers[model.Provider]
	patience := cmp.Or(time.Duration(provider.TimeoutSeconds)*time.Second, silencePatience)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(patience, func() {
		cancel(&llm.Failure{Fault: llm.Stalled, Detail: fmt.Sprintf("the model was silent for %s (models.providers.%s.timeoutSeconds)", patience, model.Provider)})
	})
	defer watchdog.Stop()

	answer, err := e.Model(model.Provider, provider, model.API).Stream(ctx, body, func(delta llm.Delta) {
		watchdog.Reset(patience)
		onDelta(delta)
	})
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return answer, err
}
