package config

// Bind is where the gateway listens.
type Bind string

// The values of Bind that the rules test for.
const (
	BindLoopback Bind = "loopback"
	BindLAN      Bind = "lan"
	BindTailnet  Bind = "tailnet"
	BindCustom   Bind = "custom"
)

// Choices lists the values.
func (Bind) Choices() []string { return []string{"loopback", "lan", "tailnet", "auto", "custom"} }

// AuthMode is the kind of credential that clients give.
type AuthMode string

// The values of AuthMode.
const (
	AuthNone         AuthMode = "none"
	AuthToken        AuthMode = "token"
	AuthPassword     AuthMode = "password"
	AuthTrustedProxy AuthMode = "trusted-proxy"
)

// Choices lists the values.
func (AuthMode) Choices() []string { return []string{"none", "token", "password", "trusted-proxy"} }

// ReloadMode is what a change to the file does. All but off reload in place.
type ReloadMode string

// ReloadOff is the ReloadMode that the rules test for.
const ReloadOff ReloadMode = "off"

// Choices lists the values.
func (ReloadMode) Choices() []string { return []string{"off", "restart", "hot", "hybrid"} }

// BindingType is what a binding is for.
type BindingType string

// BindingACP is the BindingType that the rules test for.
const BindingACP BindingType = "acp"

// Choices lists the values.
func (BindingType) Choices() []string { return []string{"route", "acp"} }

// PeerKind is a kind of conversation; dm means direct.
type PeerKind string

// Choices lists the values.
func (PeerKind) Choices() []string { return []string{"direct", "dm", "group", "channel"} }

// Strategy is the order in which a broadcast's agents answer.
type Strategy string

// Sequential is the Strategy that the rules test for.
const Sequential Strategy = "sequential"

// Choices lists the values.
func (Strategy) Choices() []string { return []string{"parallel", "sequential"} }

// Toggle is a switch that may be left to us. In the file, on and off may be true and false.
type Toggle string

// ToggleOff is the Toggle that the rules test for.
const ToggleOff Toggle = "off"

// Choices lists the values.
func (Toggle) Choices() []string { return []string{"auto", "on", "off"} }

// Switch is on or off.
type Switch string

// On is the Switch that the rules test for.
const On Switch = "on"

// Choices lists the values.
func (Switch) Choices() []string { return []string{"on", "off"} }

// VisibleReplies is how an answer reaches the chat. In the file, true is automatic and false is message_tool.
type VisibleReplies string

// RepliesMessageTool is the VisibleReplies that the rules test for.
const RepliesMessageTool VisibleReplies = "message_tool"

// Choices lists the values.
func (VisibleReplies) Choices() []string { return []string{"automatic", "message_tool"} }

// AckScope is which messages get the acknowledging reaction.
type AckScope string

// The values of AckScope that the rules test for.
const (
	AckGroupMentions AckScope = "group-mentions"
	AckGroupAll      AckScope = "group-all"
	AckDirect        AckScope = "direct"
	AckAll           AckScope = "all"
)

// Choices lists the values.
func (AckScope) Choices() []string {
	return []string{"group-mentions", "group-all", "direct", "all", "off", "none"}
}

// QueueMode is what a message does to a run that is under way.
type QueueMode string

// The values of QueueMode.
const (
	Steer     QueueMode = "steer"
	Followup  QueueMode = "followup"
	Collect   QueueMode = "collect"
	Interrupt QueueMode = "interrupt"
)

// Choices lists the values.
func (QueueMode) Choices() []string { return []string{"steer", "followup", "collect", "interrupt"} }

// DropRule is what gives way when a queue is full.
type DropRule string

// The values of DropRule.
const (
	DropSummarize DropRule = "summarize"
	DropOld       DropRule = "old"
	DropNew       DropRule = "new"
)

// Choices lists the values.
func (DropRule) Choices() []string { return []string{"summarize", "old", "new"} }

// Scope is whether conversations have sessions of their own.
type Scope string

// The values of Scope.
const (
	ScopePerSender Scope = "per-sender"
	ScopeGlobal    Scope = "global"
)

// Choices lists the values.
func (Scope) Choices() []string { return []string{"per-sender", "global"} }

// DMScope is which direct chats share a session.
type DMScope string

// The values of DMScope.
const (
	DMMain                  DMScope = "main"
	DMPerPeer               DMScope = "per-peer"
	DMPerChannelPeer        DMScope = "per-channel-peer"
	DMPerAccountChannelPeer DMScope = "per-account-channel-peer"
)

// Choices lists the values.
func (DMScope) Choices() []string {
	return []string{"main", "per-peer", "per-channel-peer", "per-account-channel-peer"}
}

// GroupScope is whether groups have sessions of their own.
type GroupScope string

// GroupScopeMain is the GroupScope that the rules test for.
const GroupScopeMain GroupScope = "main"

// Choices lists the values.
func (GroupScope) Choices() []string { return []string{"per-group", "main"} }

// ResetMode is what makes a session stale.
type ResetMode string

// The values of ResetMode.
const (
	ResetDaily ResetMode = "daily"
	ResetIdle  ResetMode = "idle"
	ResetNone  ResetMode = "none"
)

// Choices lists the values.
func (ResetMode) Choices() []string { return []string{"daily", "idle", "none"} }

// SendAction is a send policy's verdict.
type SendAction string

// SendDeny is the SendAction that the rules test for.
const SendDeny SendAction = "deny"

// Choices lists the values.
func (SendAction) Choices() []string { return []string{"allow", "deny"} }

// Permission allows or disallows silence.
type Permission string

// The values of Permission.
const (
	Allow    Permission = "allow"
	Disallow Permission = "disallow"
)

// Choices lists the values.
func (Permission) Choices() []string { return []string{"allow", "disallow"} }

// ToolProfile is a base set of tools.
type ToolProfile string

// The values of ToolProfile.
const (
	ProfileMinimal   ToolProfile = "minimal"
	ProfileCoding    ToolProfile = "coding"
	ProfileMessaging ToolProfile = "messaging"
	ProfileFull      ToolProfile = "full"
)

// Choices lists the values.
func (ToolProfile) Choices() []string { return []string{"minimal", "coding", "messaging", "full"} }

// TypingMode is when the typing indicator starts.
type TypingMode string

// The values of TypingMode.
const (
	TypingInstant  TypingMode = "instant"
	TypingThinking TypingMode = "thinking"
	TypingMessage  TypingMode = "message"
	TypingNever    TypingMode = "never"
)

// Choices lists the values.
func (TypingMode) Choices() []string { return []string{"instant", "thinking", "message", "never"} }

// Reasoning is whether a model's reasoning shows in the chat.
type Reasoning string

// The values of Reasoning.
const (
	ReasoningOff    Reasoning = "off"
	ReasoningOn     Reasoning = "on"
	ReasoningStream Reasoning = "stream"
)

// Choices lists the values.
func (Reasoning) Choices() []string { return []string{"off", "on", "stream"} }

// Verbose is how much of a run's work shows in the chat.
type Verbose string

// The values of Verbose.
const (
	VerboseOff  Verbose = "off"
	VerboseOn   Verbose = "on"
	VerboseFull Verbose = "full"
)

// Choices lists the values.
func (Verbose) Choices() []string { return []string{"off", "on", "full"} }

// BlockBreak is when streamed blocks are sent.
type BlockBreak string

// BreakMessageEnd is the BlockBreak that the rules test for.
const BreakMessageEnd BlockBreak = "message_end"

// Choices lists the values.
func (BlockBreak) Choices() []string { return []string{"text_end", "message_end"} }

// BreakPreference is the weakest boundary at which a block ends by choice.
type BreakPreference string

// The values of BreakPreference.
const (
	AtParagraph BreakPreference = "paragraph"
	AtNewline   BreakPreference = "newline"
	AtSentence  BreakPreference = "sentence"
)

// Choices lists the values.
func (BreakPreference) Choices() []string { return []string{"paragraph", "newline", "sentence"} }

// DelayMode is the kind of pause between blocks.
type DelayMode string

// The values of DelayMode that the rules test for.
const (
	DelayOff    DelayMode = "off"
	DelayCustom DelayMode = "custom"
)

// Choices lists the values.
func (DelayMode) Choices() []string { return []string{"off", "natural", "custom"} }

// SandboxMode is which sessions are sandboxed.
type SandboxMode string

// The values of SandboxMode.
const (
	SandboxOff     SandboxMode = "off"
	SandboxNonMain SandboxMode = "non-main"
	SandboxAll     SandboxMode = "all"
)

// Choices lists the values.
func (SandboxMode) Choices() []string { return []string{"off", "non-main", "all"} }

// DMPolicy is who may write to an account directly.
type DMPolicy string

// The values of DMPolicy.
const (
	DMPairing   DMPolicy = "pairing"
	DMAllowlist DMPolicy = "allowlist"
	DMOpen      DMPolicy = "open"
	DMDisabled  DMPolicy = "disabled"
)

// Choices lists the values.
func (DMPolicy) Choices() []string { return []string{"pairing", "allowlist", "open", "disabled"} }

// GroupPolicy is who may write to an account in a group.
type GroupPolicy string

// The values of GroupPolicy.
const (
	GroupAllowlist GroupPolicy = "allowlist"
	GroupOpen      GroupPolicy = "open"
	GroupDisabled  GroupPolicy = "disabled"
)

// Choices lists the values.
func (GroupPolicy) Choices() []string { return []string{"allowlist", "open", "disabled"} }

// ReplyToMode is which messages of a reply quote the question.
type ReplyToMode string

// The values of ReplyToMode.
const (
	ReplyToOff     ReplyToMode = "off"
	ReplyToFirst   ReplyToMode = "first"
	ReplyToAll     ReplyToMode = "all"
	ReplyToBatched ReplyToMode = "batched"
)

// Choices lists the values.
func (ReplyToMode) Choices() []string { return []string{"off", "first", "all", "batched"} }

// PreviewMode is what a message that is edited in place shows of a reply being written.
type PreviewMode string

// The values of PreviewMode.
const (
	PreviewOff      PreviewMode = "off"
	PreviewPartial  PreviewMode = "partial"
	PreviewBlock    PreviewMode = "block"
	PreviewProgress PreviewMode = "progress"
)

// Choices lists the values.
func (PreviewMode) Choices() []string { return []string{"off", "partial", "block", "progress"} }

// ChunkMode is where a long reply is cut.
type ChunkMode string

// ChunkNewline is the ChunkMode that the rules test for.
const ChunkNewline ChunkMode = "newline"

// Choices lists the values.
func (ChunkMode) Choices() []string { return []string{"length", "newline"} }
