// Package review serves the page on which a person labels a folder of captures.
package review

import (
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/metrics"
)

//go:embed page
var page embed.FS

// A Summary is all that the page shows.
type Summary struct {
	Folder string `json:"folder"`
	// Events are those that have a clip, the earliest first.
	Events []*capture.Event   `json:"events"`
	Rates  []metrics.RoomRate `json:"rates"`
}

// Summarise reads a folder.
func Summarise(folder capture.Folder) (Summary, error) {
	c, err := folder.Read()
	if err != nil {
		return Summary{}, err
	}
	s := Summary{Folder: string(folder), Events: []*capture.Event{}, Rates: metrics.RoomRates(c)}
	for _, e := range c.Events {
		if e.HasClip {
			s.Events = append(s.Events, e)
		}
	}
	slices.SortStableFunc(s.Events, func(a, b *capture.Event) int { return a.Time.Compare(b.Time) })
	return s, nil
}

// Handler serves a folder to those whom the gate lets through. It keeps no state, so a watch and other pages may work beside it.
func Handler(folder capture.Folder, gate Gate) http.Handler {
	s := server{folder}
	files, _ := fs.Sub(page, "page")
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /summary", s.summary)
	mux.HandleFunc("GET /clips/{file}", s.clip)
	mux.HandleFunc("GET /waveforms/{file}", s.waveform)
	mux.HandleFunc("PUT /labels/{file}", s.label)
	mux.HandleFunc("DELETE /clips/{file}", s.delete)
	return gate.before(mux)
}

type server struct{ folder capture.Folder }

// refuse reports whether there was an error to answer with.
func refuse(w http.ResponseWriter, err error) bool {
	switch {
	case errors.Is(err, capture.ErrGone):
		http.Error(w, err.Error(), http.StatusNotFound)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
	return err != nil
}

// summary spares a page that asks again the megabytes that have not changed.
func (s server) summary(w http.ResponseWriter, r *http.Request) {
	version := `"` + s.folder.Version() + `"`
	if r.Header.Get("If-None-Match") == version {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	summary, err := Summarise(s.folder)
	if refuse(w, err) {
		return
	}
	w.Header().Set("ETag", version)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(summary)
}

func (s server) clip(w http.ResponseWriter, r *http.Request) {
	file, err := s.folder.Open(r.PathValue("file"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	w.Header().Set("Content-Type", "audio/wav")
	http.ServeContent(w, r, "", time.Time{}, file)
}

func (s server) label(w http.ResponseWriter, r *http.Request) {
	label := capture.Label(r.URL.Query().Get("label"))
	if err := label.Check(); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	refuse(w, s.folder.SetLabel(r.PathValue("file"), label))
}

func (s server) delete(w http.ResponseWriter, r *http.Request) {
	refuse(w, s.folder.Delete(r.PathValue("file")))
}
