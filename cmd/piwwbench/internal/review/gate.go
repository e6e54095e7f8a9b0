package review

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
)

// A Gate keeps a home's audio from everyone who was not given the address.
type Gate struct {
	// secret is the first part of every path. A cookie would also go to the other ports of the host.
	secret string
	// names are this machine's. A page from any other name that leads here is somebody else's.
	names []string
}

// NewGate makes a secret. host is the one that the user asked to listen on, which may be a name.
func NewGate(host string) Gate {
	own, _ := os.Hostname()
	return Gate{secret: rand.Text(), names: []string{"localhost", host, own, own + ".local"}}
}

// URL is the page's address on a listener. On all interfaces, that has this machine's name.
func (g Gate) URL(address netip.AddrPort) string {
	host := address.String()
	if address.Addr().IsUnspecified() {
		_, port, _ := net.SplitHostPort(host)
		host = net.JoinHostPort(g.names[len(g.names)-1], port)
	}
	return "http://" + host + "/" + g.secret + "/"
}

func (g Gate) before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		// A deleted clip must not stay behind in a browser's cache.
		h.Set("Cache-Control", "no-store")

		given, _, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case !g.isOwnHost(r.Host):
			http.Error(w, "This is not a name of the machine that review runs on. Use its IP address.", http.StatusForbidden)
		case fromAnotherSite(r):
			http.Error(w, "Requests from other sites are refused.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(given), []byte(g.secret)) != 1:
			http.Error(w, "Open the whole address that \"piwwbench review\" printed. It is new at each start.", http.StatusForbidden)
		case !hasSlash:
			http.Redirect(w, r, "/"+g.secret+"/", http.StatusFound)
		default:
			http.StripPrefix("/"+g.secret, next).ServeHTTP(w, r)
		}
	})
}

func (g Gate) isOwnHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	_, err := netip.ParseAddr(host)
	return err == nil || host != "" && slices.ContainsFunc(g.names, func(name string) bool { return strings.EqualFold(name, host) })
}

// fromAnotherSite lets a person follow a link to the page, such as one that they sent to their phone.
func fromAnotherSite(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		return origin != "http://"+r.Host
	}
	site := r.Header.Get("Sec-Fetch-Site")
	followed := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
	return (site == "cross-site" || site == "same-site") && !followed
}
