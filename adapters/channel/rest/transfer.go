package rest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/domain/chat"
)

// Harmless is the failure of a request that shows nothing to anyone. Whatever became of it, the message has not been sent.
func Harmless(err error) error {
	if failure, is := errors.AsType[*chat.SendError](err); is && failure.Fault == chat.Unknown {
		return &chat.SendError{Fault: chat.Later, Detail: failure.Detail}
	}
	return err
}

// Lasting reports whether the platform refused for good, as it does for what is deleted or hidden from the bot.
func Lasting(err error) bool {
	failure, is := errors.AsType[*chat.SendError](err)
	return is && (failure.Fault == chat.Rejected || failure.Fault == chat.Gone)
}

// FaultOf is for an answer other than success that holds no verdict. After a server's or a proxy's error, the request may have been carried out.
func FaultOf(response *http.Response) chat.SendFault {
	if response.StatusCode >= http.StatusInternalServerError && response.StatusCode != http.StatusServiceUnavailable {
		return chat.Unknown
	}
	return chat.Later
}

// RetryAfterMs is the wait that an answer's header asks for, or 0.
func RetryAfterMs(response *http.Response) int64 {
	seconds, _ := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32)
	return 1000 * max(0, seconds)
}

// FileForm makes the POST of a form, and streams the file between its two halves.
func FileForm(ctx context.Context, address string, fields url.Values, fileField string, file *channel.File) (*http.Request, error) {
	var frame bytes.Buffer // writes to it cannot fail
	form := multipart.NewWriter(&frame)
	for name := range fields {
		_ = form.WriteField(name, fields.Get(name))
	}
	_, _ = form.CreateFormFile(fileField, cmp.Or(file.Name, "file"))
	split := frame.Len()
	_ = form.Close()
	body := io.MultiReader(bytes.NewReader(frame.Bytes()[:split]), file.Content, bytes.NewReader(frame.Bytes()[split:]))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, body)
	if err != nil {
		return nil, errors.New("the address for the upload is not a URL")
	}
	request.Header.Set("Content-Type", form.FormDataContentType())
	if file.Size > 0 {
		request.ContentLength = int64(frame.Len()) + file.Size
	}
	return request, nil
}

// GetFile starts a download, which lasts no longer than ctx.
func (c *Client) GetFile(ctx context.Context, address string, header http.Header) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, c.Fail(chat.Rejected, "the file's address is not a URL")
	}
	request.Header = header
	response, err := c.Do(request)
	if err != nil {
		return nil, Harmless(err)
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		return nil, c.Fail(chat.Later, request.URL.Host+" answered the download with "+response.Status)
	}
	return response.Body, nil
}
