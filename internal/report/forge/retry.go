package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// The limits on one request and its retries, and on all the waiting of one run.
const (
	requestTimeout = 30 * time.Second
	maxRedirects   = 5
	maxAttempts    = 5
	maxWaiting     = 5 * time.Minute
)

// ErrRefused matches a Failure in which the forge knows the token, and does not let it do this.
var ErrRefused = errors.New("the token was refused")

// Failure is a request that failed.
type Failure struct {
	// Doing completes "cannot", Detail is the cause, and Advice may be empty.
	Doing, Detail, Advice string
	// Status is the HTTP status of a failure that was never temporary, and otherwise 0.
	Status int
	// Pause is nil unless the failure is temporary.
	Pause Pause
}

func (f *Failure) Error() string {
	message := "cannot " + f.Doing + ": " + f.Detail
	if f.Advice == "" {
		return message
	}
	return strings.TrimSuffix(message, ".") + "; " + f.Advice
}

// Is implements ErrRefused.
func (f *Failure) Is(target error) bool {
	return target == ErrRefused && f.Status == http.StatusForbidden
}

// IsUnavailable reports whether an endpoint is closed to this token or absent from this server.
func IsUnavailable(err error) bool {
	failure, isFailure := errors.AsType[*Failure](err)
	return isFailure && (failure.Status == http.StatusForbidden || failure.Status == http.StatusNotFound)
}

// Pause says how long to wait after an attempt. The first attempt is 1.
type Pause func(attempt int) time.Duration

// Backoff doubles the wait after each attempt.
func Backoff(first time.Duration) Pause {
	return func(attempt int) time.Duration { return first << (attempt - 1) }
}

// StatedPause returns the wait that a response asks for, or nil. reset is the Unix time at which an exhausted
// rate limit ends, or "".
func StatedPause(header http.Header, reset string) Pause {
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 31); err == nil {
		return func(int) time.Duration { return time.Duration(seconds) * time.Second }
	}
	end, err := strconv.ParseInt(reset, 10, 64)
	if err != nil {
		return nil
	}
	return func(int) time.Duration { return min(max(time.Until(time.Unix(end, 0)), 0), 24*time.Hour) + time.Second }
}

// Retrier repeats failed requests, within one budget of waiting for the whole run.
type Retrier struct {
	// Sleep, if not nil, replaces the real wait.
	Sleep  func(context.Context, time.Duration) error
	waited time.Duration
}

// Retry calls attempt until it succeeds, fails permanently, or runs out of attempts or time. The error that it
// returns is never temporary, so calls can be nested.
func (r *Retrier) Retry(ctx context.Context, attempt func() error) error {
	for count := 1; ; count++ {
		err := attempt()
		failure, isFailure := errors.AsType[*Failure](err)
		if !isFailure || failure.Pause == nil {
			return err
		}
		wait := failure.Pause(count)
		failure.Pause = nil
		switch {
		case count == maxAttempts:
			failure.Detail += fmt.Sprintf(" (tried %d times)", count)
			return failure
		case r.waited+wait > maxWaiting:
			failure.Detail += fmt.Sprintf(" (the rate limit ends in %s, which is too long to wait)", wait.Round(time.Second))
			return failure
		}
		r.waited += wait
		if err := r.sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func (r *Retrier) sleep(ctx context.Context, duration time.Duration) error {
	if r.Sleep != nil {
		return r.Sleep(ctx, duration)
	}
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// HTTPClient follows no redirect to another server, which would be sent the token.
func HTTPClient() *http.Client {
	return &http.Client{
		Timeout: requestTimeout,
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			isSameServer := next.URL.Host == via[0].URL.Host && next.URL.Scheme == via[0].URL.Scheme
			if !isSameServer || len(via) > maxRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

// ParseAPIURL returns nil for anything but an HTTP or HTTPS address without credentials.
func ParseAPIURL(text string) *url.URL {
	address, err := url.Parse(strings.TrimRight(text, "/") + "/")
	if err != nil {
		return nil
	}
	isWeb := address.Scheme == "https" || address.Scheme == "http"
	if !isWeb || address.Host == "" || address.User != nil {
		return nil
	}
	return address
}
