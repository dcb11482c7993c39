package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/channel/rest"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/markup"
)

const fileTimeout = 5 * time.Minute

// upload gives the file's id: Slack posts the message later, and does not name it. Only the last of the three steps shows anything.
func (a *app) upload(ctx context.Context, out channel.Outgoing) (string, error) {
	room, err := a.roomAt(ctx, out.To)
	if err != nil {
		return "", err
	}
	var slot struct {
		URL string `json:"upload_url"`
		ID  string `json:"file_id"`
	}
	name := cmp.Or(out.File.Name, "file")
	if err := a.ask(ctx, "files.getUploadURLExternal", url.Values{"filename": {name}, "length": {strconv.FormatInt(out.File.Size, 10)}}, &slot); err != nil {
		return "", err
	}
	if err := a.fill(ctx, slot.URL, out.File); err != nil {
		return "", rest.Harmless(err)
	}
	files, _ := json.Marshal([]struct {
		ID    string `json:"id"`
		Title string `json:"title"`
	}{{slot.ID, name}})
	params := url.Values{"files": {string(files)}, "channel_id": {room}}
	if thread := threadOf(out); thread != "" {
		params.Set("thread_ts", thread)
	}
	if out.Text.Plain != "" {
		params.Set("initial_comment", markup.SlackMrkdwn.Render(out.Text))
	}
	if err := a.call(ctx, "files.completeUploadExternal", params, nil); err != nil {
		return "", err
	}
	return slot.ID, nil
}

// fill sends the bytes. The address is their permit, so the token stays at home.
func (a *app) fill(ctx context.Context, address string, file *channel.File) error {
	ctx, cancel := context.WithTimeout(ctx, fileTimeout)
	defer cancel()
	request, err := rest.FileForm(ctx, address, nil, "file", file)
	if err != nil {
		return a.client.Fail(chat.Rejected, err.Error())
	}
	response, err := a.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return nil
	}
	fault := chat.Later
	if response.StatusCode == http.StatusRequestEntityTooLarge {
		fault = chat.Rejected
	}
	return a.client.Fail(fault, "Slack answered the upload with "+response.Status)
}

// Fetch implements channel.Fetcher.
func (a *app) Fetch(ctx context.Context, attachment chat.Attachment) (io.ReadCloser, error) {
	var found struct{ File file }
	if err := a.ask(ctx, "files.info", url.Values{"file": {attachment.Ref}}, &found); err != nil {
		return nil, err
	}
	if !a.isSlacks(found.File.Download) {
		return nil, a.client.Fail(chat.Rejected, "the file is not stored at Slack")
	}
	return a.client.GetFile(ctx, found.File.Download, rest.Bearer(a.botToken.value))
}

// isSlacks reports whether an address may be shown the token: it is on the API's host, or below it, as files.slack.com is.
func (a *app) isSlacks(address string) bool {
	root, _ := url.Parse(a.root) // New has parsed it
	target, err := url.Parse(address)
	return err == nil && target.Scheme == root.Scheme && strings.HasSuffix("."+target.Host, "."+root.Host)
}
