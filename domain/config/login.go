package config

// Login is who an account is on its platform. A named account inherits none of it.
// The loader reads each file, and the platform's usual variables, into the Secret that it stands for.
type Login struct {
	BotToken  Secret `json:"botToken,omitzero"`  // Telegram, Slack
	TokenFile Path   `json:"tokenFile,omitzero"` // Telegram, LINE
	Token     Secret `json:"token,omitzero"`     // Discord
	AppToken  Secret `json:"appToken,omitzero"`  // Slack

	ChannelAccessToken Secret `json:"channelAccessToken,omitzero"` // LINE
	ChannelSecret      Secret `json:"channelSecret,omitzero"`
	SecretFile         Path   `json:"secretFile,omitzero"`

	ServiceAccount     Secret `json:"serviceAccount,omitzero"` // Google Chat: the key's JSON
	ServiceAccountFile Path   `json:"serviceAccountFile,omitzero"`

	Number  string `json:"account,omitzero"` // Signal
	AuthDir Path   `json:"authDir,omitzero"` // WhatsApp

	Password     Secret   `json:"password,omitzero"` // IRC: the server's
	PasswordFile Path     `json:"passwordFile,omitzero"`
	NickServ     NickServ `json:"nickserv,omitzero"`
}

// NickServ is a registered IRC nick. Its password serves for SASL where the server offers that.
type NickServ struct {
	Enabled      *bool  `json:"enabled,omitzero"`
	Service      string `json:"service,omitzero"`
	Password     Secret `json:"password,omitzero"`
	PasswordFile Path   `json:"passwordFile,omitzero"`
}

// Link is how an account reaches its platform.
type Link struct {
	// APIRoot replaces the address of the platform's HTTP API.
	APIRoot Endpoint `json:"apiRoot,omitzero"`
	Proxy   Endpoint `json:"proxy,omitzero"`

	WebhookPath   string   `json:"webhookPath,omitzero"`   // Telegram, Slack, Google Chat, LINE
	WebhookURL    Endpoint `json:"webhookUrl,omitzero"`    // Telegram
	WebhookSecret Secret   `json:"webhookSecret,omitzero"` // Telegram

	Mode          SlackMode `json:"mode,omitzero"`
	SigningSecret Secret    `json:"signingSecret,omitzero"` // Slack

	AudienceType AudienceType `json:"audienceType,omitzero"` // Google Chat
	Audience     ID           `json:"audience,omitzero"`
	AppPrincipal ID           `json:"appPrincipal,omitzero"`
	BotUser      string       `json:"botUser,omitzero"`

	SelfChatMode *bool `json:"selfChatMode,omitzero"` // WhatsApp

	CLIPath     string   `json:"cliPath,omitzero"` // Signal, iMessage
	HTTPURL     Endpoint `json:"httpUrl,omitzero"` // Signal
	HTTPHost    string   `json:"httpHost,omitzero"`
	HTTPPort    int      `json:"httpPort,omitzero"`
	AutoStart   *bool    `json:"autoStart,omitzero"`
	ConfigPath  Path     `json:"configPath,omitzero"`
	AccountUUID string   `json:"accountUuid,omitzero"`

	DBPath             string  `json:"dbPath,omitzero"` // iMessage
	Service            Service `json:"service,omitzero"`
	Region             string  `json:"region,omitzero"`
	IncludeAttachments *bool   `json:"includeAttachments,omitzero"`
	AttachmentRoots    []Path  `json:"attachmentRoots,omitzero"`

	Host     string   `json:"host,omitzero"` // IRC
	Port     int      `json:"port,omitzero"`
	TLS      *bool    `json:"tls,omitzero"`
	Nick     string   `json:"nick,omitzero"`
	Username string   `json:"username,omitzero"`
	Realname string   `json:"realname,omitzero"`
	Join     []string `json:"channels,omitzero"`
}

// SlackMode is how Slack's events arrive.
type SlackMode string

// The values of SlackMode. We cannot be a relay's client.
const (
	SlackSocket SlackMode = "socket"
	SlackHTTP   SlackMode = "http"
	SlackRelay  SlackMode = "relay"
)

// Choices lists the values.
func (SlackMode) Choices() []string { return []string{"socket", "http", "relay"} }

// AudienceType is what Google Chat's tokens are addressed to.
type AudienceType string

// The values of AudienceType.
const (
	AudienceAppURL        AudienceType = "app-url"
	AudienceProjectNumber AudienceType = "project-number"
)

// Choices lists the values.
func (AudienceType) Choices() []string { return []string{"app-url", "project-number"} }

// Service is what carries an iMessage account's sends.
type Service string

// Choices lists the values.
func (Service) Choices() []string { return []string{"auto", "imessage", "sms"} }
