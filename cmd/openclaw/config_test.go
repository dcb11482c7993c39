package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/openclaw-go/openclaw/adapters/configfile"
)

func TestConfigCommands(t *testing.T) {
	dir := t.TempDir()
	paths := configfile.Paths{Home: dir, StateDir: dir, Config: filepath.Join(dir, "openclaw.json")}
	run := func(line string, environ ...string) (string, error) {
		var out strings.Builder
		cmd := configCommand(&app{paths: paths, environ: environ})
		cmd.SilenceUsage, cmd.SilenceErrors = true, true
		cmd.SetOut(&out)
		cmd.SetErr(&out)
		cmd.SetArgs(strings.Fields(line))
		err := cmd.Execute()
		return out.String(), err
	}
	for _, step := range []struct{ line, prints, fails string }{
		{line: "file", prints: paths.Config + "\n"},
		{line: "validate", prints: "the defaults apply"},
		{line: "set gateway.port 80 --dry-run", prints: "Would update"},
		{line: "get gateway.port", fails: "is not set"},
		{line: "set gateway.bind lan", fails: "no credential"},
		{line: "set --batch-json [{path:'gateway.bind',value:'lan'},{path:'gateway.auth.token',value:'t'}]", prints: "Updated"},
		{line: "get gateway.bind", prints: "lan\n"},
		{line: "get gateway.bind --json", prints: `"lan"`},
		{line: "get gateway.auth.token", prints: "__OPENCLAW_REDACTED__"},
		{line: "validate --json", prints: `"warnings": []`},
		{line: "set session.mainKey word --json", fails: "needs quotes"},
		{line: "set channels.telegram.botToken --ref-source env --ref-id BOT", prints: "BOT is not set"},
		{line: "set gateway.prot 1", prints: `the nearest known key is "port"`},
		{line: "unset gateway.prot", prints: "Updated"},
		{line: "set update.channel stable", prints: "no effect"},
		{line: "validate", prints: "no effect here:\n  update\n"},
		{line: "set gateway.port", fails: "give a path and a value"},
	} {
		out, err := run(step.line)
		if !strings.Contains(out, step.prints) || (err != nil) != (step.fails != "") || err != nil && !strings.Contains(err.Error(), step.fails) {
			t.Errorf("config %s: printed %q, error %v", step.line, out, err)
		}
	}

	if err := os.WriteFile(paths.Config, []byte(`{channels:{telegram:{dmPolicy:'x', alowFrom:[1]}}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := run("validate"); err == nil || !strings.Contains(out, "dmPolicy: must be one of") || !strings.Contains(out, "alowFrom: unknown key") {
		t.Errorf("an error and a warning printed %q, error %v", out, err)
	}

	out, err := run("validate --json", "OPENCLAW_GATEWAY_PORT=x")
	verdict := configVerdict{Valid: true}
	if err == nil || json.Unmarshal([]byte(out), &verdict) != nil || verdict.Valid || len(verdict.Issues) != 2 || len(verdict.Warnings) != 1 {
		t.Errorf("an invalid config printed %q, error %v", out, err)
	}
}
