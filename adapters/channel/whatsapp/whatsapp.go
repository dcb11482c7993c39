// Package whatsapp is the channel for WhatsApp, as a linked device through whatsmeow.
// It links libsignal, which is GPL-3.0, so the product imports it only without the build tag nowhatsapp.
package whatsapp

import (
	"context"
	"io"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/channel/lease"
	"github.com/openclaw-go/openclaw/adapters/channel/rest"
	"github.com/openclaw-go/openclaw/domain/config"
)

// Client is what we need of whatsmeow and its store. One serves for one connection.
type Client interface {
	// Self is empty while no device is linked.
	Self() (phone, lid types.JID)
	// Secret is known only to the store, and changes with each link.
	Secret() []byte
	// PhoneOf is empty if the store does not know the number.
	PhoneOf(ctx context.Context, lid types.JID) types.JID
	// Open connects until ctx ends, and passes on whatsmeow's events. It acknowledges a message once handle has returned true.
	Open(ctx context.Context, handle func(event any) bool) error
	// Close disconnects, and closes the store.
	Close()

	GetQRChannel(ctx context.Context) (<-chan whatsmeow.QRChannelItem, error)
	Logout(ctx context.Context) error
	GetGroupInfo(ctx context.Context, group types.JID) (*types.GroupInfo, error)
	SendMessage(ctx context.Context, to types.JID, message *waE2E.Message, extra ...whatsmeow.SendRequestExtra) (whatsmeow.SendResponse, error)
	SendChatPresence(ctx context.Context, to types.JID, state types.ChatPresence, media types.ChatPresenceMedia) error
	UploadReader(ctx context.Context, content io.Reader, scratch io.ReadWriteSeeker, kind whatsmeow.MediaType) (whatsmeow.UploadResponse, error)
	DownloadToFile(ctx context.Context, media whatsmeow.DownloadableMessage, into whatsmeow.File) error
}

// Driver opens an account's store. The caller holds the lock on its folder.
type Driver func(ctx context.Context, account *config.Account) (Client, error)

// Device is one account.
type Device struct {
	account *config.Account
	driver  Driver
	errors  *rest.Client // only to keep a proxy's password out of them
	session *lease.Link[*session]
}

var _ interface {
	channel.Idempotent
	channel.Editor
	channel.Reactor
	channel.Typist
	channel.Fetcher
} = (*Device)(nil)

// New makes the channel of an account. It does no I/O.
func New(account *config.Account) (channel.Channel, error) { return NewDevice(account, Whatsmeow) }

// NewDevice is New, for those who link the device or bring their own driver.
func NewDevice(account *config.Account, driver Driver) (*Device, error) {
	scrubber, err := rest.New(account)
	if err != nil {
		return nil, err
	}
	d := &Device{account: account, driver: driver, errors: scrubber}
	d.session = lease.New(d.openSession)
	return d, nil
}

func (d *Device) loginAdvice() string {
	return "run `openclaw channels login --channel whatsapp --account " + d.account.ID + "`"
}
