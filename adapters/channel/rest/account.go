package rest

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/openclaw-go/openclaw/domain/config"
)

// ForAccount makes an account's client, and gives the root of its API with no slash at the end.
func ForAccount(account *config.Account, usualRoot config.Endpoint, secrets ...string) (client *Client, root string, err error) {
	address, ok := ParseURL(cmp.Or(account.APIRoot, usualRoot), "http", "https")
	if !ok || address.RawQuery != "" || address.Fragment != "" {
		return nil, "", fmt.Errorf("%s must be a URL such as %s", account.Key("apiRoot"), usualRoot)
	}
	client, err = New(account, secrets...)
	return client, strings.TrimRight(address.String(), "/"), err
}

// LoginKey is where one of an account's credentials belongs. Only the default account can take the channel's.
func LoginKey(account *config.Account, key string) string {
	if account.ID == config.MainAccount {
		return account.Key(key)
	}
	return "channels." + account.Channel + ".accounts." + account.ID + "." + key
}

// IsToken reports whether a credential is there, and can go in a header as one word.
func IsToken(token string) bool {
	return token != "" && !strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })
}
