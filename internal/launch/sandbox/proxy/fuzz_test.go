package proxy

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
)

// A block prints the name behind an address, so only a valid name may get one.
func FuzzQuery(f *testing.F) {
	for _, name := range []string{"a.Example.com.", "\x1b[2J.example.com.", "10.0.0.5."} {
		for _, query := range testdraw.Mutants(string(queryFor(f, name, dnsmessage.TypeA)), 60) {
			f.Add([]byte(query))
		}
	}
	printable := regexp.MustCompile(`^[a-z0-9_.:-]+$`)
	f.Fuzz(func(t *testing.T, query []byte) {
		d := newDirectory(nil)
		packed, err := d.answer(query)
		if err != nil {
			return
		}
		var reply dnsmessage.Message
		check(t, reply.Unpack(packed))
		for _, answer := range reply.Answers {
			addr := netip.AddrFrom4(answer.Body.(*dnsmessage.AResource).A)
			meant := d.meanings(netip.AddrPortFrom(addr, 443))[0]
			if !printable.MatchString(meant.host) || !meant.isHost(answer.Header.Name.String()) {
				t.Errorf("%q has an address that means %q", answer.Header.Name, meant.host)
			}
		}
	})
}

// An opening is forwarded as it came, or not at all.
func FuzzOpening(f *testing.F) {
	for _, host := range []string{"a.example.com", "other.example.com"} {
		f.Add(helloTo(host))
		f.Add(helloTo(host)[:100])
		for _, opening := range testdraw.Mutants("GET /a HTTP/1.1\r\nHost: "+host+":80\r\nA: b\r\n\r\nbody", 60) {
			f.Add(opening)
		}
	}
	p, err := New(Config{Hosts: patterns(f, "a.example.com:80")})
	check(f, err)
	defer p.Close()
	f.Fuzz(func(t *testing.T, opening string) {
		unread := strings.NewReader(opening)
		var forwarded strings.Builder
		err := p.passOpening(overheard{said: unread}, &forwarded, destination{"a.example.com", 80})
		want := opening[:len(opening)-unread.Len()]
		if err != nil {
			want = ""
		}
		if forwarded.String() != want {
			t.Errorf("forwarded %q, with %v", forwarded.String(), err)
		}
	})
}

// A host that repeats a request, as it came or decoded, gives the server no value.
func FuzzWhatIsSwappedInIsTakenOut(f *testing.F) {
	for _, text := range testdraw.Mutants("q=5%&key="+placeholder+"&b=%4 "+placeholder+"%", 100) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const telling = "Real0123456789"
		if strings.Contains(text, "Real") {
			return
		}
		s := newSwap([]Secret{{Value: value, Placeholder: placeholder}})
		header := http.Header{"Plain": {text}, "Basic": {"Basic " + encodeBasic(text)}}
		query := s.request(header, text)
		if s.used != strings.Contains(text, placeholder) {
			t.Errorf("used is %v", s.used)
		}
		decoded, _ := url.QueryUnescape(query)
		r := newRedactor(s.undo)
		for _, repeated := range []string{header.Get("Plain"), query, decoded} {
			if got := string(r.whole([]byte(repeated))); strings.Contains(got, telling) {
				t.Errorf("%q comes back as %q", repeated, got)
			}
		}
		encoded := r.whole([]byte(strings.TrimPrefix(header.Get("Basic"), "Basic ")))
		if got, err := base64.StdEncoding.AppendDecode(nil, encoded); err != nil || bytes.Contains(got, []byte(telling)) {
			t.Errorf("Basic authentication comes back as %q, %v", got, err)
		}
	})
}

// Whatever frames a host sends, the server gets whole frames, and no message with the value.
func FuzzFrames(f *testing.F) {
	const text, ping = 0x1, 0x9
	for cut := range len(value) {
		frames := appendFrame(nil, text, []byte(value[:cut]))
		frames = appendFrame(frames, frameFinal|ping, []byte(value))
		frames = appendFrame(frames, frameFinal, []byte(value[cut:]+strings.Repeat(" ", 5*cut)))
		for _, mutant := range testdraw.Mutants(string(frames), 5) {
			f.Add([]byte(mutant))
		}
	}
	r := newRedactor(spellings(Secret{Value: value, Placeholder: placeholder}))
	f.Fuzz(func(t *testing.T, frames []byte) {
		conn := overheard{said: bytes.NewReader(frames)}
		reply := &http.Response{Header: http.Header{"Upgrade": {"websocket"}}, Body: conn}
		check(t, redactWebSocket(reply, r))
		sent, _ := io.ReadAll(reply.Body)
		var message []byte
		for received := bytes.NewReader(sent); received.Len() > 0; {
			first, payload, err := readFrame(received)
			check(t, err)
			if first&frameControl == 0 {
				message = append(message, payload...)
			}
			if bytes.Contains(message, []byte(value)) || bytes.Contains(payload, []byte(value)) {
				t.Fatalf("the server gets %q", sent)
			}
			if first&(frameControl|frameFinal) == frameFinal {
				message = nil
			}
		}
	})
}
