// SPDX-License-Identifier: MIT

package devsnowflake

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	serverTimeout = 2 * time.Second
	// answerMax has room for a run for each id.
	answerMax = 64 * fetchMax
)

var errLate = errors.New("its answer took longer than MaxAge")

// A refusal is an answer other than 200.
type refusal struct {
	status   int
	sentence string
}

func (r refusal) Error() string { return fmt.Sprint(r.status, " ", r.sentence) }

// A batch is the ids of one answer.
type batch struct {
	layout Layout
	runs   []heldRun
	count  int64
}

// servers speaks to snowflake-serve. It stays with the current server until that fails.
type servers struct {
	urls            []string
	current         int
	token           string
	maxAge, timeout time.Duration
	now             func() moment
	transport       *http.Transport // Unlike an http.Client, it follows no redirect.
}

func newServers(options Options) (*servers, error) {
	s := &servers{
		token:   strings.TrimSpace(options.Token),
		maxAge:  options.MaxAge,
		timeout: serverTimeout,
		now:     readClocks,
		transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment,
			// Connecting goes on after its request has ended, so it needs limits of its own.
			DialContext:         (&net.Dialer{Timeout: 2 * serverTimeout}).DialContext,
			TLSHandshakeTimeout: 2 * serverTimeout,
			IdleConnTimeout:     time.Minute,
		},
	}
	if strings.IndexFunc(s.token, endsWord) >= 0 {
		return nil, errors.New("devsnowflake: Token must be one word of printable ASCII")
	}
	for i, text := range options.URL {
		text = strings.TrimSpace(text)
		u, err := url.Parse(text)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
			u.User != nil || strings.ContainsAny(text, "?# ") {
			// The text is left out, since it may hold a secret.
			return nil, fmt.Errorf("devsnowflake: URL[%d] is not http[s]://HOST[:PORT][/PATH]", i)
		}
		s.urls = append(s.urls, strings.TrimRight(text, "/"))
	}
	return s, nil
}

// fetch returns from 1 to count ids, in the wanted layout unless that is zero.
func (s *servers) fetch(ctx context.Context, wanted Layout, count int64) (batch, error) {
	var causes []string
	wrongLayout := true
	for range s.urls {
		b, err := s.try(ctx, wanted, count)
		if err == nil {
			return b, nil
		}
		r, _ := err.(refusal)
		wrongLayout = wrongLayout && r.status == http.StatusConflict
		causes = append(causes, s.urls[s.current]+": "+s.printable(err.Error()))
		s.current = (s.current + 1) % len(s.urls)
	}
	text := "devsnowflake: no server gave ids: " + strings.Join(causes, "; ")
	if wrongLayout {
		return batch{}, explained{ErrLayout, text}
	}
	return batch{}, errors.New(text)
}

// printable makes one short line, without the token, of what a server may have written.
func (s *servers) printable(cause string) string {
	if s.token != "" {
		cause = strings.ReplaceAll(cause, s.token, "[token]")
	}
	return strings.Join(strings.FieldsFunc(fmt.Sprintf("%.700s", cause), endsWord), " ")
}

func endsWord(r rune) bool { return r <= ' ' || r > '~' }

// try gives the current server its time. It asks again if the fault may not be the server's.
func (s *servers) try(ctx context.Context, wanted Layout, count int64) (batch, error) {
	start, deadline := s.now(), time.Now().Add(s.timeout)
	b, err := s.ask(ctx, deadline, wanted, count)
	switch {
	case err != nil && s.now().since(start) > s.timeout*5/4: // This process was frozen.
		return s.ask(ctx, time.Now().Add(s.timeout), wanted, count)
	case err == errLate: // The time may have gone into connecting.
		return s.ask(ctx, deadline, wanted, count)
	}
	return b, err
}

func (s *servers) ask(ctx context.Context, deadline time.Time, wanted Layout, count int64) (batch, error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()

	query := url.Values{"count": {strconv.FormatInt(count, 10)}}
	if wanted != (Layout{}) {
		query.Set("layout", wanted.text())
	}
	sent := s.now()
	answer, err := s.post(ctx, s.urls[s.current]+"/v1/runs?"+query.Encode())
	switch {
	case err != nil && ctx.Err() != nil:
		return batch{}, fmt.Errorf("no answer in %gs", s.timeout.Seconds())
	case err != nil:
		return batch{}, err
	case s.now().since(sent) > s.maxAge:
		return batch{}, errLate
	}
	return parseAnswer(answer, wanted, count, sent)
}

func (s *servers) post(ctx context.Context, address string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, nil)
	if err != nil {
		return "", err
	}
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	// This is not sent. It lets net/http try again if the server has closed a kept connection.
	request.Header["Idempotency-Key"] = nil

	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, answerMax+1))
	switch {
	case response.StatusCode != http.StatusOK:
		return "", refusal{response.StatusCode, string(body)}
	case len(body) > answerMax:
		return "", errors.New("its answer is too long")
	case err != nil:
		return "", errors.New("its answer is not whole")
	}
	return string(body), nil
}

func parseAnswer(answer string, wanted Layout, most int64, sent moment) (b batch, err error) {
	garbled := errors.New("its answer is not a layout and runs of ids")
	lines := strings.Split(answer, "\n")
	if len(lines) < 3 || lines[len(lines)-1] != "" {
		return batch{}, garbled
	}
	if b.layout, err = ParseLayout(lines[0]); err != nil {
		return batch{}, garbled
	}
	if wanted != (Layout{}) && b.layout != wanted {
		return batch{}, fmt.Errorf("its ids have %s, not %s", b.layout.text(), wanted.text())
	}
	last := int64(-1)
	for _, line := range lines[1 : len(lines)-1] {
		r, ok := parseRun(line)
		if !ok || r.first <= last || r.count < 1 || r.count > most-b.count || r.step < 1 ||
			r.count-1 > (math.MaxInt64-r.first)/r.step {
			return batch{}, garbled
		}
		r.sent, last = sent, r.first+(r.count-1)*r.step
		b.runs, b.count = append(b.runs, r), b.count+r.count
	}
	return b, nil
}

func parseRun(line string) (r heldRun, ok bool) {
	words := strings.Split(line, " ")
	if len(words) != 3 {
		return r, false
	}
	for i, field := range [...]*int64{&r.first, &r.count, &r.step} {
		number, err := strconv.ParseUint(words[i], 10, 63)
		if err != nil {
			return r, false
		}
		*field = int64(number)
	}
	return r, true
}
