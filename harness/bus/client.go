package bus

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
)

const (
	// DefaultURL is where OpenVoiceOS runs its bus.
	DefaultURL = "ws://127.0.0.1:8181/core"
	// maxMessage is the size in bytes above which a frame is skipped. It holds 45 s of base64 audio.
	maxMessage = 2 << 20

	patience = 10 * time.Second
	// syncType is sent to be heard back. No subscriber to All sees it.
	syncType = "piwwbench.sync"
)

// ErrLost is wrapped by the errors of a client whose connection has ended.
var ErrLost = errors.New("the connection to the bus was lost")

// A Client is a connection to a real bus. Its handlers run one at a time, and
// must not wait for the bus. It does not reconnect: what was said in between
// would go unseen.
type Client struct {
	subscribers
	syncs   subscribers
	conn    *websocket.Conn
	alive   context.Context
	end     context.CancelCauseFunc
	skipped atomic.Int64
	// syncPatience is how long a hung bus takes to be noticed.
	syncPatience time.Duration
}

// CheckURL refuses what is not a websocket's address.
func CheckURL(address string) error {
	if u, err := url.Parse(address); err != nil || u.Scheme != "ws" && u.Scheme != "wss" || u.Host == "" {
		return fmt.Errorf("a bus's address looks like %s", DefaultURL)
	}
	return nil
}

// Dial connects to a bus. The client must be closed.
func Dial(ctx context.Context, address string) (*Client, error) {
	if err := CheckURL(address); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, _, err := websocket.Dial(ctx, address, nil)
	if err != nil {
		u, _ := url.Parse(address) // CheckURL has passed it
		return nil, fmt.Errorf("connecting to %s: %w; check the address, and that the bus is running", u.Redacted(), err)
	}
	conn.SetReadLimit(-1) // its limit would end the connection; ours skips the frame
	c := &Client{conn: conn, syncPatience: patience}
	c.alive, c.end = context.WithCancelCause(context.Background())
	go func() { c.lose(c.receive()) }()
	go c.keepAlive()
	return c, nil
}

func (c *Client) lose(cause error) {
	c.end(fmt.Errorf("%w: %v", ErrLost, cause)) //nolint:errorlint // a time-out here must not pass for the caller's
	_ = c.conn.CloseNow()
}

func (c *Client) receive() error {
	for {
		_, frame, err := c.conn.Reader(c.alive)
		if err != nil {
			return err
		}
		text, err := io.ReadAll(io.LimitReader(frame, maxMessage))
		if err != nil {
			return err
		}
		var excess int64
		if len(text) == maxMessage {
			if excess, err = io.Copy(io.Discard, frame); err != nil {
				return err
			}
		}
		switch m, err := parse(text); {
		case err != nil || excess > 0:
			c.skipped.Add(1)
		case m.Type == syncType:
			c.syncs.deliver(m)
		default:
			c.deliver(m)
		}
	}
}

// keepAlive notices a peer that vanished without closing the connection.
func (c *Client) keepAlive() {
	for {
		select {
		case <-c.alive.Done():
			return
		case <-time.After(patience):
		}
		ctx, cancel := context.WithTimeout(c.alive, 3*patience)
		if err := c.conn.Ping(ctx); err != nil {
			c.lose(err)
		}
		cancel()
	}
}

// Emit implements [Bus]. The message reaches this client's own handlers when the bus relays it.
func (c *Client) Emit(m Message) error {
	text, err := m.encode()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.alive, patience)
	defer cancel()
	if err := c.conn.Write(ctx, websocket.MessageText, text); err != nil {
		c.lose(err)
	}
	return context.Cause(c.alive)
}

// Sync implements [Bus].
func (c *Client) Sync(ctx context.Context) error {
	id, heard := rand.Text(), make(chan struct{}, 1)
	defer c.syncs.Subscribe(All, func(m Message) {
		if m.Data["id"] == id && len(heard) == 0 {
			heard <- struct{}{}
		}
	})()
	if err := c.Emit(Message{Type: syncType, Data: Object{"id": id}}); err != nil {
		return err
	}
	select {
	case <-heard:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(c.syncPatience):
		c.lose(fmt.Errorf("it relayed nothing back in %v", c.syncPatience))
	case <-c.alive.Done():
	}
	return context.Cause(c.alive)
}

// Lost implements [Bus].
func (c *Client) Lost() <-chan struct{} { return c.alive.Done() }

// Skipped counts the frames that were over 2 MiB or were not messages, as encrypted ones are not.
func (c *Client) Skipped() int64 { return c.skipped.Load() }

// Close ends the connection.
func (c *Client) Close() { c.lose(errors.New("it was closed")) }
