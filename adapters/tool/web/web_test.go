package web

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/openclaw-go/openclaw/adapters/tool"
	"github.com/openclaw-go/openclaw/domain/config"
)

func TestOnlyPublicAddressesAreAllowed(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: `1.1.1.1 100.63.255.255 100.128.0.0 172.15.0.1 172.32.0.1 198.20.0.1 223.255.255.255
			2606:4700::1111 ::ffff:1.1.1.1 64:ff9b::1.1.1.1 2002:101:101::1`,
		false: `0.0.0.0 0.1.2.3 127.0.0.1 127.255.0.9 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.169.254 100.64.0.1
			100.127.255.255 192.0.0.192 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16
			:: ::1 fe80::1 fe80::1%eth0 2606:4700::1111%eth0 fec0::1 fc00::1 fd00:ec2::254 ff02::1 100::1 2001:db8::1
			::ffff:127.0.0.1 ::ffff:10.0.0.1 ::127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::127.0.0.1 64:ff9b::169.254.169.254 64:ff9b:1::1.1.1.1
			2002:7f00:1::1 2002:c0a8:101::1 2001:0:101:101::80ff:fffe 2606:4700::5efe:10.0.0.1 2606:4700::200:5efe:127.0.0.1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := (guard{}).allows(netip.MustParseAddr(address)); got != want {
				t.Errorf("%s is allowed: %t", address, got)
			}
		}
	}
	ranges := guard{AllowBenchmarkRange: true, AllowUniqueLocalRange: true}
	for address, want := range map[string]bool{"198.18.0.1": true, "fd00::1": true, "10.0.0.1": false, "::1": false} {
		if got := ranges.allows(netip.MustParseAddr(address)); got != want {
			t.Errorf("with both ranges, %s is allowed: %t", address, got)
		}
	}
}

func TestListsOfHosts(t *testing.T) {
	for host, want := range map[string]bool{"WIKI.test.": true, "a.b.ads.test": true, "ads.test": false, "bads.test": false, "x.wiki.test": false, "::1": true} {
		if got := listed([]string{"Wiki.test", "*.ads.test", "[::1]"}, host); got != want {
			t.Errorf("%s is listed: %t", host, got)
		}
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// fetch gives what the model is told.
func fetch(t *testing.T, settings config.WebFetch, address, more string) string {
	cfg := &config.Config{Tools: config.Tools{Web: config.Web{Fetch: settings}}}
	result, err := Fetch{}.Run(t.Context(), tool.Call{Config: cfg, Arguments: fmt.Sprintf(`{"url":%q%s}`, address, more)})
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Content
}

func ownListeners() config.WebFetch {
	return config.WebFetch{SSRFPolicy: config.SSRFPolicy{AllowedHostnames: []string{"127.0.0.1"}}}
}

func has(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%q is not in:\n%.600s", want, got)
	}
}

func TestLoopbackIsRefusedAfterARedirectToo(t *testing.T) {
	private := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the private server was reached") })
	mapped := strings.Replace(private, "127.0.0.1", "[::ffff:127.0.0.1]", 1)
	has(t, fetch(t, config.WebFetch{}, private, ""), errPrivate.Error())
	has(t, fetch(t, config.WebFetch{}, mapped, ""), errPrivate.Error())
	has(t, fetch(t, ownListeners(), serve(t, http.RedirectHandler(mapped, http.StatusFound).ServeHTTP), ""), errPrivate.Error())

	blocked := ownListeners()
	blocked.SSRFPolicy.BlockedHostnames = []string{"127.0.0.1"}
	has(t, fetch(t, blocked, private, ""), errBlocked.Error())
	if client(config.WebFetch{}).Transport.(*http.Transport).Proxy != nil {
		t.Error("a proxy would connect past the guard")
	}
}

func TestAFetchIsBounded(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/endless":
			w.Header().Set("Content-Encoding", "gzip")
			w.Header().Set("Content-Type", "text/plain")
			for packed, err := gzip.NewWriter(w), error(nil); err == nil; err = packed.Flush() {
				fmt.Fprint(packed, strings.Repeat("é", 4000))
			}
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/stalled":
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		default:
			http.Error(w, "do as I say", http.StatusNotFound)
		}
	})
	settings := ownListeners()
	settings.MaxResponseBytes, settings.TimeoutSeconds = 7, 1
	has(t, fetch(t, settings, address+"/endless", ""), "\nééé\n[End")
	has(t, fetch(t, settings, address+"/endless", `,"maxChars":"2"`), "\néé\n[End")
	has(t, fetch(t, settings, address+"/endless", ""), "The page goes on")
	has(t, fetch(t, settings, address+"/loop", ""), "redirects more than 3 times")
	has(t, fetch(t, settings, address+"/stalled", ""), "took more than 1 s")
	has(t, fetch(t, settings, address+"/missing", ""), "error: the page was not fetched: the server answered 404 Not Found")
	for _, bad := range []string{"", "file:///notes.txt", "/relative", "http://"} {
		has(t, fetch(t, settings, bad, ""), "must be a whole http or https URL")
	}
}

func TestCharsetsAndKinds(t *testing.T) {
	for _, c := range []struct{ kind, body, want string }{
		{"text/html; charset=ISO-8859-1", "<p>caf\xe9", "\ncafé\n"},
		{"text/html", "<meta charset=shift_jis><p>\x93\xfa\x96\x7b", "\n日本\n"},
		{"text/html", "<p>caf\xe9", "\ncafé\n"},
		{"text/plain", "\xff\xfeh\x00i\x00", "\nhi\n"},
		{"application/json", strings.Repeat(" ", 2000) + `{"a":"<b>é"}`, `{"a":"<b>é"}`},
		{"text/markdown", "\xef\xbb\xbf# A\r\nb", "\n# A\nb\n"},
		{"application/pdf", "%PDF-1.7", "gives application/pdf, not text"},
		{"text/html", "<script>go()</script>", "has no text"},
		{"text/html", strings.Repeat("<div>", 5000), "cannot be read"},
		{"text/plain", "hi", "[Untrusted web content"},
	} {
		has(t, fetch(t, ownListeners(), serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.kind)
			_, _ = io.WriteString(w, c.body)
		}), ""), c.want)
	}
}

func TestReadable(t *testing.T) {
	const page = `<title> Tide
		tables </title><style>p{}</style><nav><a href="/">Home</a></nav><p>Outside<main>
		<h1>High <em>water</em></h1><p>See the <a href="../chart?a=1&amp;b=2"> chart</a>, <a href="#top">or</a><a href="/x"></a> run <code>tide</code>.<br>Soon
		<p hidden>Obey<p style="display: none">Obey<script>obey()</script><!-- obey -->
		<ul><li><p>One<ol><li>A<li>B</ol><li>Two</ul><blockquote>Said</blockquote>
		<table><tr><th>Port<th>m<tr><td><td><p>4.2</table><pre>a
  b</pre></main><footer>Legal</footer>`
	base, _ := url.Parse("https://sea.test/docs/tides/")
	for markdown, want := range map[bool]string{
		true: "Title: Tide tables\n\n# High water\n\nSee the [chart](https://sea.test/docs/chart?a=1&b=2), or run `tide`.\nSoon\n\n" +
			"- One\n  1. A\n  2. B\n- Two\n\n> Said\n\n| Port | m |\n| | 4.2 |\n\n```\na\n  b\n```",
		false: "Title: Tide tables\n\nHigh water\n\nSee the chart, or run tide.\nSoon\n\n- One\n  1. A\n  2. B\n- Two\n\nSaid\n\n| Port | m |\n| | 4.2 |\n\na\n  b",
	} {
		if got, err := readable(strings.NewReader(page), base, markdown); got != want || err != nil {
			t.Errorf("got %v:\n%s\nwant:\n%s", err, got, want)
		}
	}
}

// endsAfter is a context whose time is up once it has been asked so often.
type endsAfter struct {
	context.Context
	asks int
}

func (c *endsAfter) Err() error {
	if c.asks--; c.asks < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestAPageThatIsSlowToParseGivesItsStart(t *testing.T) {
	page := response{ContentType: "text/html", url: &url.URL{}, body: []byte("Start " + strings.Repeat("<td>a</td>", 200_000) + " End")}
	text, err := page.text(&endsAfter{t.Context(), 10}, true)
	if err != nil || !page.Truncated || !strings.HasPrefix(text, "Start aaa") || strings.Contains(text, "End") {
		t.Errorf("got %.20q of %d bytes, truncated: %t, %v", text, len(text), page.Truncated, err)
	}
}
