package config

import (
	"slices"
	"strings"
)

// Getenv reads a variable from a list of NAME=value, in which the last of a name counts.
func Getenv(environ []string, name string) string {
	for _, variable := range slices.Backward(environ) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// NamesCredential reports whether a key, variable, header or flag is named like a credential.
func NamesCredential(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{
		"token", "secret", "password", "passwd", "passphrase", "_pass", "authorization", "cookie", "credential", "credentials",
		"apikey", "_key", "-key", "privatekey", "secretkey", "accesskey", "encryptkey", "signingkey", "serviceaccount", "identitydata",
	}, func(ending string) bool { return strings.HasSuffix(name, ending) }) || name == "key"
}
