package configfile

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/openclaw-go/openclaw/adapters/configfile/json5"
	"github.com/openclaw-go/openclaw/domain/config"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

// home makes a home folder with a config, and with other files given as name and text.
func home(t testing.TB, text string, others ...string) Paths {
	p := must(Locate(lookup("HOME=" + realPath(t.TempDir()))))
	write(t, p.Config, text)
	for file := range slices.Chunk(others, 2) {
		write(t, filepath.Join(p.StateDir, file[0]), file[1])
	}
	return p
}

func lookup(environ ...string) func(string) string {
	return func(name string) string {
		for _, entry := range environ {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return value
			}
		}
		return ""
	}
}

func sample(t testing.TB, folder string) Paths {
	p := must(Locate(lookup("HOME=" + realPath(t.TempDir()))))
	if err := os.CopyFS(p.StateDir, os.DirFS(filepath.Join("testdata", folder))); err != nil {
		t.Fatal(err)
	}
	return p
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// are compares the printed values with a line of text.
func are(t *testing.T, want string, got ...any) {
	t.Helper()
	same(t, strings.TrimSpace(fmt.Sprintln(got...)), want)
}

// reports checks that there is one issue for each wanted text, in order.
func reports(t *testing.T, got []Issue, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(i Issue, text string) bool { return strings.Contains(i.String(), text) }) {
		t.Errorf("got:\n%v\nwant:\n%s", Invalid(got), strings.Join(want, "\n"))
	}
}

func refusal(p Paths, environ ...string) Invalid {
	_, err := Load(p, environ)
	invalid, _ := err.(Invalid) //nolint:errorlint // Load returns it unwrapped
	return invalid
}

func TestLocate(t *testing.T) {
	t.Chdir("/")
	for environ, want := range map[string]Paths{
		"HOME=/h":                                     {"/h", "/h/.openclaw", "/h/.openclaw/openclaw.json"},
		"HOME=/h OPENCLAW_HOME=~/svc":                 {"/h/svc", "/h/svc/.openclaw", "/h/svc/.openclaw/openclaw.json"},
		"HOME=/h OPENCLAW_STATE_DIR=s":                {"/h", "/s", "/s/openclaw.json"},
		"OPENCLAW_HOME=/o OPENCLAW_CONFIG_PATH=~/c.j": {"/o", "/o/.openclaw", "/o/c.j"},
		"OPENCLAW_STATE_DIR=/s":                       {"/s", "/s", "/s/openclaw.json"},
		"":                                            {},
	} {
		got, err := Locate(lookup(strings.Fields(environ)...))
		if got != want || (err != nil) != (want == Paths{}) {
			t.Errorf("%q: got %v, %v", environ, got, err)
		}
	}
}

func TestSamples(t *testing.T) {
	load := func(t *testing.T, folder string, warnings ...string) (*Loaded, *config.Config) {
		loaded := must(Load(sample(t, folder), nil))
		reports(t, loaded.Warnings, warnings...)
		return loaded, loaded.Config
	}
	t.Run("personal", func(t *testing.T) {
		loaded, c := load(t, "config/personal-telegram")
		bot := c.Account("telegram", "default")
		are(t, "111:test-token [5001 tg:5003] 1500 partial", string(bot.BotToken), bot.AllowFrom, *bot.DebounceMs, bot.Streaming.Mode)
		are(t, "test-token http://127.0.0.1:8080/v1 Asia/Jakarta", string(c.Gateway.Auth.Token), c.Models.Providers["homelab"].BaseURL, c.Host.UserZone)
		same(t, loaded.Secrets, []string{"111:test-token", "test-token", "test-key"})
		reports(t, loaded.Inactive)
	})
	t.Run("family", func(t *testing.T) {
		_, c := load(t, "config/family-whatsapp")
		personal := c.Account("whatsapp", "personal")
		are(t, "[Rumah] true newline [wa] 5000", *personal.ResponsePrefix, *personal.Streaming.Block.Enabled, personal.Streaming.ChunkMode,
			*personal.MessagePrefix, *personal.DebounceMs)
		are(t, "{sequential map[120363000000000001@g.us:[cook ledger]]}", c.Broadcast)
		are(t, "anthropic/claude-sonnet-4-6 test-key true", c.Agent("home").Model.Primary, string(c.Models.Providers["anthropic"].APIKey),
			c.Agent("cook").GroupChat.MentionPatterns[0].Match("hey Chef!"))
		same(t, string(c.Agent("cook").Workspace), filepath.Join(c.Host.StateDir, "workspace-cook"))
	})
	t.Run("team", func(t *testing.T) {
		loaded, c := load(t, "config/team-split")
		slack, corp := c.Account("slack", "default"), c.Models.Providers["corp"]
		are(t, "[U0000ANA U0000BUD] 0 disabled", slack.AllowFrom, *slack.HistoryLimit, c.Account("discord", "default").DMPolicy)
		are(t, "test-key 200000 0.5", string(corp.APIKey), corp.Models[0].ContextWindow, corp.Models[0].Cost.Input)
		are(t, "8 900 support test-token", c.Agents.Defaults.MaxConcurrent, c.Agents.Defaults.TimeoutSeconds, c.DefaultAgent(), string(c.Gateway.Auth.Token))
		are(t, "8 true false", len(loaded.Files), slices.Contains(loaded.Secrets, "test-tickets-token"), slices.Contains(loaded.Secrets, "platform"))
	})
	t.Run("newer", func(t *testing.T) {
		_, c := load(t, "config/newer-spelling", "googlechat.serviceAccountFile: this credential is left empty")
		are(t, "[main trip-planner] Trips none 240", c.AgentIDs(), c.Agent("trip-planner").Name, c.Session.Reset.Mode, c.Session.ResetByType.Direct.IdleMinutes)
	})
	t.Run("state", func(t *testing.T) {
		_, c := load(t, "state")
		are(t, "http://127.0.0.1:19002 low [telegram:5001]", c.Account("telegram", "default").APIRoot, c.Agent("support").ThinkingDefault, c.Commands.OwnerAllowFrom)
	})
}

func settings(t *testing.T, text string, warnings ...string) string {
	t.Helper()
	p := home(t, text)
	loaded, err := Load(p, nil)
	if err != nil {
		t.Fatal(err)
	}
	reports(t, loaded.Warnings, warnings...)
	return string(must(json.Marshal(loaded.Config)))
}

func TestSpellings(t *testing.T) {
	slack := func(keys string) string { return "channels:{slack:{" + keys + ",accounts:{a:{" + keys + "}}}}" }
	for other, ours := range map[string]string{
		`agents:{entries:{z:{model:'a/b'},a:{}}}`:                                                                   `agents:{list:[{id:'z',model:{primary:'a/b'}},{id:'a'}]},session:{reset:{mode:'none'}}`,
		`agents:{ownership:'explicit',defaults:{systemAgent:{agentId:'a'}},entries:{z:{},a:{}}}`:                    `agents:{list:[{id:'z'},{id:'a',default:true}]},session:{reset:{mode:'none'}}`,
		`meta:{lastTouchedVersion:'2026.10.1'},session:{resetByType:{group:{atHour:1}}}`:                            `session:{reset:{mode:'none'},resetByType:{group:{mode:'daily',atHour:1}}}`,
		`meta:{lastTouchedVersion:'2026.6.11'}`:                                                                     ``,
		`session:{idleMinutes:5,typingMode:'never'}`:                                                                `session:{reset:{mode:'idle',idleMinutes:5}},agents:{defaults:{typingMode:'never'}}`,
		`session:{idleMinutes:5,resetByType:{dm:{atHour:0}}}`:                                                       `session:{reset:{idleMinutes:5},resetByType:{direct:{atHour:0}}}`,
		`broadcast:{p:{agents:['a'],maxRounds:2}}`:                                                                  `broadcast:{p:['a']}`,
		`commands:{native:false},messages:{visibleReplies:false,queue:{mode:'queue'}}`:                              `commands:{native:'off'},messages:{visibleReplies:'message_tool',queue:{mode:'steer'}}`,
		`messages:{messagePrefix:'>'},channels:{defaults:{groupPolicy:'open'},whatsapp:{}}`:                         `channels:{whatsapp:{messagePrefix:'>',groupPolicy:'open'}}`,
		`models:{providers:{p:{contextWindow:9,models:[{id:'a'},{id:'b',contextWindow:1}]}}}`:                       `models:{providers:{p:{models:[{id:'a',contextWindow:9},{id:'b',contextWindow:1}]}}}`,
		`agents:{defaults:{models:{'p/a':{alias:'x'},'p/b':{},'q/c':{alias:'y'}},modelPolicy:{allow:['x','q/*']}}}`: `agents:{defaults:{models:{'p/a':{alias:'x'},'q/c':{alias:'y'},'q/*':{}}}}`,
		`channels:{matrix:{groups:[1],accounts:{a:{allowBots:'x'}}}}`:                                               `channels:{matrix:{enabled:false,accounts:{a:{}}}}`,
		slack(`streaming:true,blockStreaming:false,chunkMode:'newline',blockStreamingCoalesce:{idleMs:0}`):          slack(`streaming:{mode:'partial',chunkMode:'newline',block:{enabled:false,coalesce:{idleMs:0}}}`),
		slack(`dm:{policy:'allowlist',allowFrom:[100000000000000001]}`):                                             slack(`dmPolicy:'allowlist',allowFrom:['100000000000000001']`),
		slack(`channels:{C1:{users:['U1'],allow:false},C2:{users:[]}},dm:{replyToMode:'all'}`):                      slack(`groups:{C1:{allowFrom:['U1'],enabled:false},C2:{}},replyToModeByChatType:{direct:'all'}`),
		`channels:{discord:{guilds:{'1':{users:[2],channels:{'3':{allow:true,users:[4]}}}}}}`:                       `channels:{discord:{guilds:{'1':{allowFrom:[2],channels:{'3':{enabled:true,allowFrom:[4]}}}}}}`,
		`channels:{signal:{ignoreAttachments:true,transport:{kind:'managed-native',cliPath:'c',httpPort:1}}}`:       `channels:{signal:{includeAttachments:false,autoStart:true,cliPath:'c',httpPort:1}}`,
		`channels:{signal:{account:'+1',transport:{kind:'external-native',url:'http://h'},accounts:{a:{}}}}`:        `channels:{signal:{account:'+1',accounts:{a:{},default:{autoStart:false,httpUrl:'http://h'}}}}`,
		slack(`dmPolicy:'pairing',dm:{policy:'open'}`):                                                              slack(`dmPolicy:'pairing'`),
		slack(`dmPolicy:'open',dm:{enabled:false}`):                                                                 slack(`dmPolicy:'disabled'`),
	} {
		same(t, settings(t, "{"+other+"}"), settings(t, "{"+ours+"}"))
	}
}

func TestRestrictionsSwitchOffWhatTheyGuard(t *testing.T) {
	for restricted, result := range map[string]string{
		`gateway:{bind:'lan',tls:{enabled:true}}`:                                                                              `gateway:{bind:'loopback'}`,
		`channels:{telegram:{direct:{'7':{enabled:false}},accounts:{a:{dmPolicy:'pairing'}}}}`:                                 `channels:{telegram:{dmPolicy:'disabled',accounts:{a:{dmPolicy:'disabled'}}}}`,
		`channels:{telegram:{accounts:{a:{direct:{'7':{topics:{'1':{allowFrom:[1]}}}}},b:{direct:{'7':{systemPrompt:'x'}}}}}}`: `channels:{telegram:{accounts:{a:{dmPolicy:'disabled'},b:{}}}}`,
		`channels:{defaults:{contextVisibility:'allowlist'},signal:{}}`:                                                        `channels:{signal:{historyLimit:0}}`,
		`channels:{discord:{dm:{groupEnabled:true,groupChannels:[1]}}}`:                                                        `channels:{discord:{}}`,
		`channels:{imessage:{includeAttachments:true,remoteHost:'mac'}}`:                                                       `channels:{imessage:{includeAttachments:false}}`,
		`channels:{signal:{transport:{kind:'container'}}}`:                                                                     `channels:{signal:{enabled:false}}`,
		`channels:{signal:{transport:{kind:'managed-native',socketPath:'/s'}}}`:                                                `channels:{signal:{enabled:false,autoStart:true}}`,
		`channels:{discord:{guilds:{'1':{ignoreOtherMentions:true,channels:{'2':{requireMention:false}}}}}}`:                   `channels:{discord:{guilds:{'1':{requireMention:true,channels:{'2':{requireMention:true}}}}}}`,
		`channels:{discord:{allowBots:'mentions'}}`:                                                                            `channels:{discord:{allowBots:false}}`,
		`tools:{exec:{allowlist:['node'],strictInlineEval:true}}`:                                                              `tools:{exec:{allowlist:[]}}`,
		`tools:{byProvider:{p:{profile:'minimal'}}}`:                                                                           `tools:{byProvider:{p:{deny:['*']}}}`,
	} {
		same(t, settings(t, "{"+restricted+"}", "cannot be enforced"), settings(t, "{"+result+"}"))
	}
}

func TestARestrictionOnARoomsNameSwitchesGroupsOff(t *testing.T) {
	for _, channel := range []string{
		`slack:{channels:{'#hr':{users:['U1']}},accounts:{a:{groupPolicy:'open'}}}`,
		`discord:{accounts:{a:{guilds:{'1':{channels:{'*':{},hr:{allow:false}}}}}}}`,
	} {
		loaded := must(Load(home(t, "{channels:{"+channel+"}}"), nil))
		reports(t, loaded.Warnings, "cannot be enforced")
		same(t, loaded.Config.Accounts()[0].GroupPolicy, config.GroupDisabled)
	}
}

func TestAllErrorsComeAtOnceAndInspectTakesThem(t *testing.T) {
	p := home(t, `{
gateway: {port: 70000, bind: 'wan'},
agents: {$include: 'conf/a.json5'},
bindings: [{agentId: 'nobody', match: {}}],
broadcast: {'1@g.us': ['a', 'gone']},
messages: {queue: {cap: -1, debounceMs: 1.5}, groupChat: {mentionPatterns: ['(']}},
session: {store: 's.json', resetByChannel: {irc: {atHour: 24}}},
channels: {telegram: {allowFrom: 5, apiRoot: 'nowhere', groups: {g: {topics: {'1': {agentId: 'x'}}}}}},
}`, "conf/a.json5", "{defaults: {userTimezone: 'Mars/Base'},\n entries: {a: {name: 1}, b: {}, A: {}}}")
	invalid := refusal(p)
	reports(t, invalid,
		`a.json5:1:27: agents.defaults.userTimezone: "Mars/Base" is not a time zone`,
		"a.json5:2:22: agents.entries.a.name: must be a string, not a number",
		`agents.entries.A: the id "a" is already taken by agents.entries.a`,
		"openclaw.json:2:17: gateway.port: must be from 1 to 65535",
		"2:30: gateway.bind: must be one of loopback",
		`bindings[0].agentId: there is no agent "nobody"; the agents are a, b`,
		`bindings[0].match: needs the key "channel"`,
		`broadcast["1@g.us"][1]: there is no agent "gone"`,
		"cap: must not be negative", "debounceMs: must be a whole number", "mentionPatterns[0]: is not a regular expression",
		"session.store: must hold {agentId}", "irc.atHour: must be from 0 to 23",
		"allowFrom: must be a list, not a number", "apiRoot: must be a URL", `topics.1.agentId: there is no agent "x"`)
	same(t, invalid[4].AllowedValues, config.Bind("").Choices())
	same(t, must(Inspect(p, nil)).Warnings, []Issue(invalid))
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string]string{
		`{channels:{telegram:{alowFrom:[]}}}`:                                          `1:22: channels.telegram.alowFrom: unknown key, ignored; the nearest known key is "allowFrom"`,
		`{channels:{telegram:{token:'x'}}}`:                                            "channels.telegram.token: unknown key",
		`{channels:{slack:{channels:{'#help':{users:['U1']}}}}}`:                       `a name matches nothing`,
		`{channels:{telegarm:{}}}`:                                                     `the nearest known key is "telegram"`,
		`{"\u001b[2J":1}`:                                                              `["\x1b[2J"]: unknown key`,
		`{gateway:{port:1,port:2}}`:                                                    "1:18: gateway.port: is set twice",
		`{channels:{irc:{dmPolicy:'open'}}}`:                                           `1:26: channels.irc.dmPolicy: "open" admits everyone only if`,
		`{channels:{irc:{dmPolicy:'allowlist',accounts:{a:{},b:{allowFrom:[1]}}}}}`:    `account "a" drops every direct message`,
		`{messages:{responsePrefix:'${GONE} $${KEPT}'}}`:                               "the variable GONE is not set",
		`{agents:{list:[{id:'a'}]},bindings:[{agentId:'main',match:{channel:'irc'}}]}`: `the default agent "a" answers`,
		`{agents:{ownership:'explicit',entries:{a:{},b:{}}},channels:{irc:{}}}`:        `goes to the agent "a"`,
	} {
		settings(t, text, want)
	}
	same(t, settings(t, `{messages:{groupChat:{mentionPatterns:['(?<!a)b','c','(a)\\1']}}}`, "[0]: this pattern is left out", "[2]: this pattern is left out"),
		settings(t, `{messages:{groupChat:{mentionPatterns:['c']}}}`))
}

func TestOnlyAMissingFileIsEmpty(t *testing.T) {
	p := sample(t, "config/personal-telegram")
	whole := strings.TrimSpace(string(must(os.ReadFile(p.Config))))
	for length := 0; length < len(whole); length += 7 {
		write(t, p.Config, whole[:length])
		if len(refusal(p)) != 1 {
			t.Fatalf("the first %d bytes load", length)
		}
	}
	write(t, p.Config, "[]")
	reports(t, refusal(p), "must be an object")
	same(t, os.Remove(p.Config), nil)
	loaded := must(Load(p, nil))
	are(t, "18789 echo/echo true", loaded.Config.Gateway.Port, loaded.Config.Agents.Defaults.Model.Primary, slices.Contains(loaded.Files, p.Config))
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for _, saved := range []func(string) string{
		func(text string) string { return "\ufeff" + text },
		func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		func(text string) string { return must(utf16.String(text)) },
	} {
		p := home(t, saved("// é\n{messages:{responsePrefix:'${A}👀${B}'}}\n"), ".env", saved("# note\nA=é\nexport B='b'\n"))
		same(t, *must(Load(p, nil)).Config.Messages.ResponsePrefix, "é👀b")
	}
}

func TestBadIncludes(t *testing.T) {
	for directive, want := range map[string]string{
		`'gone.json'`: "1:18: tools.$include: cannot read", `'broken'`: "broken:2:1: expected", `'loop'`: "includes itself",
		`'../outside'`: "outside the config's folder", `'link'`: "outside the config's folder", `5`: "must be a path",
		`'list', deny: []`: "no key can stand beside it", `'.'`: "not a regular file",
	} {
		p := home(t, "{tools:{$include:"+directive+"}}", "broken", "{\n", "loop", "{$include:'loop'}", "list", "[]", "../outside", "{}")
		same(t, os.Symlink("../outside", filepath.Join(p.StateDir, "link")), nil)
		reports(t, refusal(p), want)
		if strings.Contains(want, "outside") {
			reports(t, refusal(p, "OPENCLAW_INCLUDE_ROOTS=/none:~"))
		}
	}
	var doubling []string
	for i := range 9 {
		doubling = append(doubling, fmt.Sprint(i), fmt.Sprintf("{$include:[%s]}", strings.Repeat(fmt.Sprintf("'%d',", i+1), 20)))
	}
	reports(t, refusal(home(t, "{$include:'0'}", append(doubling, "9", "{}")...))[:1], "more than 1000 files")
}

func TestVariables(t *testing.T) {
	p := home(t, `{env:{vars:{A:'vars',B:'vars',C:'vars'},D:'${A}!'}, messages:{responsePrefix:'${A} ${B} ${C} ${D} ${E} ${F} ${G} $${A} ${lower} ${X_API_KEY}'}}`,
		".env", "A=file\nB=file\nE=\"pa$WORD\" # note\nG= # to do", "../.env", "C=local\nF=local\nX_API_KEY=local")
	t.Chdir(p.Home)
	same(t, *must(Load(p, []string{"A=process"})).Config.Messages.ResponsePrefix, "process file vars process! pa$WORD local ${G} ${A} ${lower} ${X_API_KEY}")

	write(t, filepath.Join(p.StateDir, ".env"), "A=1\nB='hunter2\n")
	same(t, refusal(p).Error(), p.StateDir+"/.env:2:1: expected NAME=value, with any quote closed")
}

func TestLimits(t *testing.T) {
	const megabyte = 1 << 20
	variable := func(bytes int) string { return "A=" + strings.Repeat("x", bytes-len("A=")) }
	using := func(times int) string { return "{messages:{responsePrefix:'" + strings.Repeat("${A}", times) + "'}}" }
	including := func(files int) string { return "{$include:[" + strings.Repeat("'part',", files) + "]}" }
	values := func(count int) string { return "{meta:{x:[" + strings.Repeat("0,", count-3) + "]}}" }
	for want, test := range map[string]struct{ within, past Paths }{
		"openclaw.json: cannot be read: larger than 8 MiB": {home(t, "{}"+strings.Repeat(" ", 8*megabyte-2)), home(t, "{}"+strings.Repeat(" ", 8*megabyte-1))},
		".env: cannot be read: larger than 1 MiB":          {home(t, "{}", ".env", variable(megabyte)), home(t, "{}", ".env", variable(megabyte+1))},
		"filled in come to more than 8 MiB":                {home(t, using(80), ".env", variable(100<<10)), home(t, using(100_000), ".env", variable(100<<10))},
		"more than 500000 values":                          {home(t, values(500_000)), home(t, values(500_001))},
		"part:1:498005: more than 500000 values":           {home(t, including(2), "part", values(249_998)), home(t, including(1000), "part", values(249_998))},
		"more than 1000 files":                             {home(t, including(1000), "part", "{}"), home(t, including(1001), "part", "{}")},
	} {
		if _, err := Load(test.within, nil); err != nil {
			t.Errorf("just within %q: %v", want, err)
		}
		if _, err := Load(test.past, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSecrets(t *testing.T) {
	const providers = `secrets:{defaults:{file:'json'},providers:{
json:{source:'file',path:'s.json'}, one:{source:'file',path:'~/.openclaw/one',mode:'singleValue'}, few:{source:'env',allowlist:[]},
vault:{source:'exec',command:'~/.openclaw/vault',passEnv:['T']}, plain:{source:'exec',command:'~/.openclaw/plain',jsonOnly:false,args:['by-arg']},
strict:{source:'exec',command:'~/.openclaw/plain',args:['not-json']}, fenced:{source:'exec',command:'~/.openclaw/plain',trustedDirs:['/opt']}}}`
	p := home(t, "", "s.json", `{"a/b":["from-json"]}`, "one", "from-file\n", "plain", "#!/bin/sh\necho $1", "vault", `#!/bin/sh
read -r request
[ "$request" = '{"protocolVersion":1,"provider":"vault","ids":["k"]}' ] && echo "{\"values\":{\"k\":\"$T$HIDDEN\"}}"`)
	environ := []string{"T=from-env", "HIDDEN=x", "TEMPLATE=${TOKEN}"}
	token := func(load func(Paths, []string) (*Loaded, error), written string) (string, []Issue) {
		write(t, p.Config, "{"+providers+",channels:{telegram:{botToken:"+written+"}}}")
		loaded := must(load(p, append(environ, "TELEGRAM_BOT_TOKEN=another-bot")))
		return string(loaded.Config.Account("telegram", "default").BotToken), loaded.Warnings
	}
	for written, want := range map[string]string{
		`'$T'`: "from-env", `'$ecret'`: "$ecret", `{source:'env',id:'T'}`: "from-env", `{source:'file',id:'/a~1b/0'}`: "from-json",
		`{source:'file',provider:'one',id:'value'}`: "from-file", `{source:'exec',provider:'vault',id:'k'}`: "from-env",
		`{source:'exec',provider:'plain',id:'k'}`: "by-arg",
	} {
		got, warnings := token(Load, written)
		same(t, got, want)
		reports(t, warnings)
	}
	for written, want := range map[string]string{
		`'$GONE'`: "GONE is not set", `'${GONE}'`: "placeholder", `'$TEMPLATE'`: "placeholder", `{source:'env',provider:'few',id:'T'}`: "allowlist",
		`{source:'file',id:'/x'}`: "no string at", `{source:'file',provider:'vault',id:'/x'}`: "no file provider", `{source:'store',id:'x'}`: "supported",
		`{source:'exec',provider:'vault',id:'other'}`: "exit status 1", `{source:'exec',provider:'strict',id:'k'}`: "gave no value",
		`{source:'exec',provider:'fenced',id:'k'}`: "trustedDirs",
	} {
		got, warnings := token(Load, written)
		same(t, got, "")
		reports(t, warnings[len(warnings)-1:], want)
	}
	_, warnings := token(Inspect, `{source:'exec',provider:'vault',id:'k'}`)
	reports(t, warnings, "runs no secret provider")
}

func TestGatewayIsNeverOpenByAccident(t *testing.T) {
	for _, gateway := range []string{
		`bind:'lan'`, `bind:'tailnet',auth:{mode:'none'}`, `bind:'custom',customBindHost:'0.0.0.0'`, `bind:'lan',auth:{token:'${GONE}'}`,
		`bind:'lan',auth:{token:'$GONE'}`, `bind:'lan',auth:{mode:'token',password:'p'}`, `bind:'lan',auth:{mode:'trusted-proxy'}`,
	} {
		p := home(t, "{gateway:{"+gateway+"}}")
		reports(t, refusal(p), "set gateway.auth.token or OPENCLAW_GATEWAY_TOKEN")
		reports(t, refusal(p, "OPENCLAW_GATEWAY_TOKEN=${X}"), "no credential")
		g := must(Load(p, []string{"OPENCLAW_GATEWAY_TOKEN=t", "OPENCLAW_GATEWAY_PORT=7"})).Config.Gateway
		are(t, "t 7", string(g.Auth.Token), g.Port)
	}
	reports(t, must(Load(home(t, `{gateway:{bind:'custom',customBindHost:'::1'}}`), nil)).Warnings)
	reports(t, refusal(home(t, `{gateway:{bind:'lan',auth:{mode:'password',token:'t'}}}`)), "set gateway.auth.password or OPENCLAW_GATEWAY_PASSWORD")
	reports(t, refusal(home(t, "{}"), "OPENCLAW_GATEWAY_PORT=http"), "OPENCLAW_GATEWAY_PORT: must be a port")
}

func TestAnAuthModeKeepsOnlyItsCredential(t *testing.T) {
	for auth, want := range map[string]string{
		`password:'p'`: "t/p", `mode:'token',password:'p'`: "t/", `mode:'password',password:'p'`: "/p", `mode:'password',password:'$GONE'`: "/",
	} {
		got := must(Load(home(t, "{gateway:{auth:{"+auth+"}}}"), []string{"OPENCLAW_GATEWAY_TOKEN=t"})).Config.Gateway.Auth
		same(t, string(got.Token+"/"+got.Password), want)
	}
}

func TestAnAgentsHistoryLimitIsListedAsInactive(t *testing.T) {
	loaded := must(Load(home(t, `{agents:{list:[{id:'a',groupChat:{historyLimit:0,mentionPatterns:['a']}}]},messages:{groupChat:{historyLimit:5}}}`), nil))
	reports(t, loaded.Inactive, "agents.list[0].groupChat.historyLimit")
	reports(t, loaded.Warnings)
}

func TestSlackRelayDrawsAWarning(t *testing.T) {
	loaded := must(Load(home(t, `{channels:{slack:{mode:'relay',accounts:{a:{},b:{mode:'socket'},c:{enabled:false}}}}}`), nil))
	reports(t, loaded.Warnings, `channels.slack.mode: "relay" is not supported, so account "a" will not connect`)
}

// TestAnyValueInAnyPlace puts values of the wrong kind everywhere in the samples, where the spelling rules meet them first.
func TestAnyValueInAnyPlace(t *testing.T) {
	p := sample(t, "config/newer-spelling")
	text := must(os.ReadFile(p.Config))
	f := must(parse(p.Config, text, new(json5.Tally)))
	for value := range f.syntax.All() {
		for _, wrong := range []string{"null", "[[1]]", "{a:1}"} {
			l := newLoader(p)
			l.drafts = map[string][]byte{p.Config: slices.Concat(text[:value.StartOffset], []byte(wrong), text[value.EndOffset:])}
			if _, err := l.load(nil); err != nil && !strings.HasPrefix(err.Error(), p.Config+":") {
				t.Errorf("an error without a place: %v", err)
			}
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	bindings := func(count int) Paths {
		return home(b, "{bindings:["+strings.Repeat("{agentId:'main',match:{channel:'telegram',peer:{kind:'group',id:'-1001'}}},\n", count)+"]}")
	}
	for name, p := range map[string]Paths{
		"personal": sample(b, "config/personal-telegram"), "team": sample(b, "config/team-split"),
		"1000 bindings": bindings(1000), "10000 bindings": bindings(10_000),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(Load(p, nil))
			}
		})
	}
}
