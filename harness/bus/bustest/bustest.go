// Package bustest runs a message bus on loopback for tests.
package bustest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
)

// A Server relays every frame, unread, to every client, as ovos-messagebus does.
type Server struct {
	// URL is the address to dial.
	URL string

	mu      sync.Mutex
	clients map[*websocket.Conn]bool
	deaf    bool
}

// NewServer starts a bus that ends with the test.
func NewServer(t testing.TB) *Server {
	s := &Server{clients: map[*websocket.Conn]bool{}}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	t.Cleanup(s.Drop)
	s.URL = "ws" + strings.TrimPrefix(server.URL, "http") + "/core"
	return s
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	conn.SetReadLimit(25 << 20)
	s.mu.Lock()
	s.clients[conn] = true
	_ = conn.Write(r.Context(), websocket.MessageText, []byte(`{"type": "connected", "data": {}, "context": {"session": {"session_id": "default"}}}`))
	s.mu.Unlock()
	for {
		_, frame, err := conn.Read(r.Context())
		if err != nil {
			return
		}
		s.Send(string(frame))
	}
}

// Send relays a frame, which need not be a message.
func (s *Server) Send(frame string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for conn := range s.clients {
		if !s.deaf && conn.Write(context.Background(), websocket.MessageText, []byte(frame)) != nil {
			delete(s.clients, conn)
		}
	}
}

// Clients is the number of connections that frames are relayed to.
func (s *Server) Clients() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.clients)
}

// Freeze stops all relaying and leaves the connections open, as a hung server would.
func (s *Server) Freeze() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.deaf = true
}

// Drop ends every connection without a goodbye. New ones are still accepted.
func (s *Server) Drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for conn := range s.clients {
		_ = conn.CloseNow()
	}
	clear(s.clients)
}
