package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/domain/llm"
)

// EchoModel is the offline stand-in, used when there is no other model.
const EchoModel = "echo/echo"

// Models lists the providers.
type Models struct {
	Providers map[string]Provider `json:"providers,omitzero"`
}

// Provider is a server of models.
type Provider struct {
	BaseURL Endpoint          `json:"baseUrl,omitzero"`
	API     llm.API           `json:"api,omitzero"`
	APIKey  Secret            `json:"apiKey,omitzero"`
	Headers map[string]Secret `json:"headers,omitzero"`
	// TimeoutSeconds is how long a call may stay silent.
	TimeoutSeconds int             `json:"timeoutSeconds,omitzero"`
	Models         []ProviderModel `json:"models,omitzero"`

	// MissingKey names the variable to set, when the provider is known to need a key and has none.
	MissingKey string `json:"-"`
}

// ProviderModel describes one of a provider's models.
type ProviderModel struct {
	ID            string      `json:"id"`
	Name          string      `json:"name,omitzero"`
	Reasoning     *bool       `json:"reasoning,omitzero"`
	Input         []string    `json:"input,omitzero"`
	ContextWindow int         `json:"contextWindow,omitzero"`
	MaxTokens     int         `json:"maxTokens,omitzero"`
	Cost          llm.Price   `json:"cost,omitzero"`
	Compat        ModelCompat `json:"compat,omitzero"`
}

// ModelCompat says what a model's server cannot take.
type ModelCompat struct {
	MaxTokensField            MaxTokensField `json:"maxTokensField,omitzero"`
	SupportsReasoningEffort   *bool          `json:"supportsReasoningEffort,omitzero"`
	SupportedReasoningEfforts []string       `json:"supportedReasoningEfforts,omitzero"`
	SupportsTools             *bool          `json:"supportsTools,omitzero"`
	SupportsUsageInStreaming  *bool          `json:"supportsUsageInStreaming,omitzero"`
}

// MaxTokensField is the name under which a server takes the limit on an answer.
type MaxTokensField string

// Choices lists the values.
func (MaxTokensField) Choices() []string { return []string{"max_completion_tokens", "max_tokens"} }

// Model resolves an alias, "provider/id" or a bare id. It reads no endpoint or key, so a recorded
// config gives the same answer. If the provider is unknown, the Model has only its names.
func (c *Config) Model(ref string) (llm.Model, bool) {
	name, id := c.locate(ref)
	name, provider, known := c.provider(name)
	switch {
	case known:
		return provider.model(id).over(factsOf(name, id, cmp.Or(provider.API, llm.OpenAICompletions))), true
	case name == string(llm.Echo):
		return llm.Model{Provider: name, ID: id, API: llm.Echo, ContextWindow: defaultContextWindow}, true
	default:
		return llm.Model{Provider: name, ID: id}, false
	}
}

// Price is what the config says that a model costs.
func (c *Config) Price(m llm.Model) llm.Price {
	return c.Models.Providers[m.Provider].model(m.ID).Cost
}

// ModelName is what a list shows for a model.
func (c *Config) ModelName(m llm.Model) string {
	return cmp.Or(c.Models.Providers[m.Provider].model(m.ID).Name, m.ID)
}

// ModelRefs lists the models to choose from: the agents' own, and then those of agents.defaults.models
// or, when that is empty, of every provider. An entry may be "provider/*".
func (c *Config) ModelRefs() []string {
	written := slices.Collect(maps.Keys(c.Agents.Defaults.Models))
	for _, agent := range append([]Agent{{Model: c.Agents.Defaults.Model}}, c.Agents.List...) {
		written = append(append(written, cmp.Or(agent.Model.Primary, c.Agents.Defaults.Model.Primary)), agent.Model.Fallbacks...)
	}
	if len(c.Agents.Defaults.Models) == 0 {
		written = append(written, c.offeredModels()...)
	}
	for i, ref := range written {
		m, _ := c.Model(ref)
		written[i] = m.Ref()
	}
	slices.Sort(written)
	return slices.Compact(written)
}

// AllowsModel reports whether a chat may switch to a model. Only agents.defaults.models restricts that.
func (c *Config) AllowsModel(m llm.Model) bool {
	return len(c.Agents.Defaults.Models) == 0 || slices.ContainsFunc(c.ModelRefs(), func(ref string) bool {
		prefix, wild := strings.CutSuffix(ref, "*")
		return ref == m.Ref() || wild && strings.HasPrefix(m.Ref(), prefix)
	})
}

// offeredModels lists the configured models, then one for each built-in provider that has a key.
func (c *Config) offeredModels() []string {
	var refs []string
	for _, name := range slices.Sorted(maps.Keys(c.Models.Providers)) {
		for _, m := range c.Models.Providers[name].Models {
			refs = append(refs, name+"/"+m.ID)
		}
	}
	for _, b := range builtinProviders {
		if p := c.Models.Providers[b.name]; p.APIKey != "" && len(p.Models) == 0 {
			refs = append(refs, b.name+"/"+b.model)
		}
	}
	return refs
}

func (c *Config) locate(ref string) (provider, id string) {
	ref = cmp.Or(strings.TrimSpace(ref), EchoModel)
	if !strings.Contains(ref, "/") {
		ref = c.unalias(ref)
	}
	provider, id, qualified := strings.Cut(ref, "/")
	if _, _, known := c.provider(provider); known && qualified {
		if provider == "openrouter" && !strings.ContainsAny(id, "/*") {
			return provider, ref // OpenRouter's own models have its name in their ids
		}
		return provider, id
	}
	for _, name := range slices.Sorted(maps.Keys(c.Models.Providers)) {
		if slices.ContainsFunc(c.Models.Providers[name].Models, func(m ProviderModel) bool { return m.ID == ref }) {
			return name, ref
		}
	}
	if qualified {
		return provider, id
	}
	return c.homeOf(ref), ref
}

func (c *Config) unalias(name string) string {
	for _, ref := range slices.Sorted(maps.Keys(c.Agents.Defaults.Models)) {
		if strings.EqualFold(strings.TrimSpace(c.Agents.Defaults.Models[ref].Alias), name) {
			return ref
		}
	}
	return cmp.Or(builtinAliases[strings.ToLower(name)], name)
}

// homeOf is the provider of a bare id that none lists: its maker, else that of the default model.
func (c *Config) homeOf(id string) string {
	if maker := familyOf(id).maker; maker != "" {
		return maker
	}
	if provider, _, qualified := strings.Cut(c.unalias(c.Agents.Defaults.Model.Primary), "/"); qualified && provider != string(llm.Echo) {
		return provider
	}
	return "unknown"
}

// provider finds a provider whatever the case of its name, and gives the name as configured.
func (c *Config) provider(name string) (string, Provider, bool) {
	if p, listed := c.Models.Providers[name]; listed {
		return name, p, true
	}
	for _, written := range slices.Sorted(maps.Keys(c.Models.Providers)) {
		if strings.EqualFold(written, name) {
			return written, c.Models.Providers[written], true
		}
	}
	return name, Provider{}, false
}

func (p Provider) model(id string) ProviderModel {
	if i := slices.IndexFunc(p.Models, func(m ProviderModel) bool { return m.ID == id }); i >= 0 {
		return p.Models[i]
	}
	return ProviderModel{}
}

// over puts what the config says of a model over what we know of it.
func (p ProviderModel) over(m llm.Model) llm.Model {
	refused := func(supports *bool) bool { return supports != nil && !*supports }
	m.ContextWindow = cmp.Or(p.ContextWindow, m.ContextWindow)
	m.MaxTokens = cmp.Or(p.MaxTokens, m.MaxTokens)
	if p.Reasoning != nil {
		m.Reasoning = *p.Reasoning
	}
	if len(p.Input) > 0 {
		m.Images = slices.Contains(p.Input, "image")
	}
	if p.Compat.MaxTokensField != "" {
		m.Compat.OldMaxTokens = p.Compat.MaxTokensField == "max_tokens"
	}
	m.Compat.Efforts = cmp.Or(strings.Join(p.Compat.SupportedReasoningEfforts, " "), m.Compat.Efforts)
	if !m.Reasoning || refused(p.Compat.SupportsReasoningEffort) {
		m.Compat.Efforts = ""
	}
	m.Compat.NoTools = refused(p.Compat.SupportsTools)
	m.Compat.NoStreamUsage = refused(p.Compat.SupportsUsageInStreaming)
	return m
}
