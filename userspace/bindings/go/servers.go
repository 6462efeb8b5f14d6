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
	"sync/atomic"
	"time"
)

const (
	// A timeout is counted in steps. A pause of this process uses up only one, however long it is.
	steps = 10
	// answerMax has room for a run for each id.
	answerMax = 64 * fetchMax
)

var errLate = errors.New("its answer took longer than MaxAge")

// A noAnswer is the timeout that has passed.
type noAnswer struct{ time.Duration }

func (n noAnswer) Error() string { return fmt.Sprintf("no answer in %gs", n.Seconds()) }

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
	token           atomic.Pointer[string]
	maxAge, timeout time.Duration
	now             func() moment
	transport       *http.Transport // Unlike an http.Client, it follows no redirect.
}

func newServers(options Options) (*servers, error) {
	s := &servers{
		maxAge:  options.MaxAge,
		timeout: options.Timeout,
		now:     readClocks,
		transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment,
			// Connecting goes on after its request has ended, so it needs limits of its own.
			DialContext:         (&net.Dialer{Timeout: 2 * options.Timeout}).DialContext,
			TLSHandshakeTimeout: 2 * options.Timeout,
			IdleConnTimeout:     time.Minute,
		},
	}
	if err := s.setToken(options.Token); err != nil {
		return nil, err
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

func (s *servers) setToken(token string) error {
	token = strings.TrimSpace(token)
	if strings.IndexFunc(token, endsWord) >= 0 {
		return errors.New("devsnowflake: Token must be one word of printable ASCII")
	}
	s.token.Store(&token)
	return nil
}

// fetch returns from 1 to count ids, in the wanted layout unless that is zero. Each server has
// two tries.
func (s *servers) fetch(ctx context.Context, wanted Layout, count int64) (batch, error) {
	var turns []int // These count from the current server, as do the causes.
	for turn := range s.urls {
		turns = append(turns, turn)
	}
	causes, wrongLayout := make([]string, len(turns)), true
	for len(turns) > 0 {
		turn, token := turns[0], *s.token.Load()
		index := (s.current + turn) % len(s.urls)
		b, err := s.ask(ctx, s.urls[index], token, wanted, count)
		if err == nil {
			s.current = index
			return b, nil
		}
		if err != errLate { // A late answer's time may have gone into connecting.
			s.transport.CloseIdleConnections()
		}
		if causes[turn] != "" {
			r, _ := err.(refusal)
			turns, wrongLayout = turns[1:], wrongLayout && r.status == http.StatusConflict
		} else if err == (noAnswer{s.timeout}) {
			turns = append(turns[1:], turn)
		}
		causes[turn] = s.urls[index] + ": " + printable(err.Error(), token)
	}
	text := "devsnowflake: no server gave ids: " + strings.Join(causes, "; ")
	if wrongLayout {
		return batch{}, explained{ErrLayout, text}
	}
	return batch{}, errors.New(text)
}

// printable makes one short line, without the token, of what a server may have written.
func printable(cause, token string) string {
	if token != "" {
		cause = strings.ReplaceAll(cause, token, "[token]")
	}
	return strings.Join(strings.FieldsFunc(fmt.Sprintf("%.700s", cause), endsWord), " ")
}

func endsWord(r rune) bool { return r <= ' ' || r > '~' }

// expire ends a request when its timeout has passed.
func (s *servers) expire(ctx context.Context, cancel context.CancelFunc) {
	defer cancel()
	for step := 0; step < steps && ctx.Err() == nil; step++ {
		timer := time.NewTimer(s.timeout / steps)
		select {
		case <-timer.C:
		case <-ctx.Done():
			timer.Stop()
		}
	}
}

func (s *servers) ask(ctx context.Context, base, token string, wanted Layout, count int64) (batch, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go s.expire(ctx, cancel)

	query := url.Values{"count": {strconv.FormatInt(count, 10)}}
	if wanted != (Layout{}) {
		query.Set("layout", wanted.text())
	}
	sent := s.now()
	answer, err := s.post(ctx, base+"/v1/runs?"+query.Encode(), token)
	switch {
	case err != nil && ctx.Err() != nil:
		return batch{}, noAnswer{s.timeout}
	case err != nil:
		return batch{}, err
	case s.now().since(sent) > s.maxAge:
		return batch{}, errLate
	}
	return parseAnswer(answer, wanted, count, sent)
}

func (s *servers) post(ctx context.Context, address, token string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, nil)
	if err != nil {
		return "", err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}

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
