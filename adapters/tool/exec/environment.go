package exec

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/adapters/tool"

	"github.com/openclaw-go/openclaw/domain/config"
)

const systemPath = "/usr/local/bin:/usr/bin:/bin"

// secretsOf adds what MCP servers are handed under any name, unless it is too short for a credential, a path or a proxy.
func secretsOf(call tool.Call) []string {
	const shortest = 16
	secrets := slices.Clone(call.Secrets)
	for _, server := range call.Config.MCP.Servers {
		for name, value := range server.Env {
			if len(value) >= shortest && value[0] != '/' && !strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
				secrets = append(secrets, string(value))
			}
		}
	}
	return secrets
}

// hintsAtCredential judges each word of a variable's name, since to withhold too much costs little.
func hintsAtCredential(word string) bool {
	return config.NamesCredential("_"+word) || word == "KEYS" || word == "PAT"
}

// withoutSecrets leaves out the gateway's own variables, those named like a credential, and those that hold one of ours.
func withoutSecrets(environ, secrets []string) []string {
	// A shorter secret is a placeholder, which a PATH may hold by chance.
	const shortest = 8
	kept := slices.DeleteFunc(slices.Clone(environ), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		words := strings.Split(strings.ToUpper(name), "_")
		return name == "PATH" || words[0] == "OPENCLAW" ||
			slices.ContainsFunc(words, hintsAtCredential) ||
			slices.ContainsFunc(secrets, func(secret string) bool {
				return value == secret || len(secret) >= shortest && strings.Contains(value, secret)
			})
	})
	// A relative folder would let a file that the model wrote pass for a listed program.
	path := slices.DeleteFunc(filepath.SplitList(config.Getenv(environ, "PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	if len(path) == 0 {
		path = []string{systemPath}
	}
	return append(kept, "PATH="+strings.Join(path, ":"))
}

// locate finds a program as a shell with that environment would, or gives "".
func locate(program, dir string, env []string) string {
	dirs := filepath.SplitList(config.Getenv(env, "PATH"))
	if filepath.IsAbs(program) {
		dirs = []string{"/"}
	} else if strings.Contains(program, "/") {
		dirs = []string{dir}
	}
	for _, dir := range dirs {
		path := filepath.Join(dir, program)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path
		}
	}
	return ""
}
