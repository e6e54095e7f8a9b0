package openwakeword

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/engines/install"
	"github.com/piwwbench/piwwbench/engines/install/installtest"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestOpenWakeWordFallsBackUnderTheSameHashes(t *testing.T) {
	requests := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests++
		w.WriteHeader(http.StatusForbidden)
	}))
	defer server.Close()
	path, names, want := os.Getenv("PATH"), []string{"dist/index.js"}, map[string]string{}
	for i, d := range modelFiles {
		names, want[d.File] = append(names, "models/"+d.File), "models/"+d.File
		installtest.Pin(t, &modelFiles[i], want[d.File])
		modelFiles[i].URL = server.URL
	}
	registry := installtest.Folder(t, map[string]string{modelCopies.File: installtest.Pack(t, &modelCopies, names...)})
	t.Setenv("PATH", installtest.Folder(t, map[string]string{"npm": fmt.Sprintf("#!/bin/sh\ncp '%s'/* .", registry)})+":"+path)
	opts := install.Options{Home: t.TempDir()}
	for range 2 {
		dir, err := install.Engine(t.Context(), "openwakeword", opts)
		must.OK(t, err)
		if diff := cmp.Diff(want, installtest.Contents(t, dir)); diff != "" || requests != 1 {
			t.Errorf("after %d requests: %s", requests, diff)
		}
	}
	installtest.Pin(t, &modelFiles[1], "another model")
	installtest.WantError(t, "openwakeword", opts, "not the pinned")
	installtest.WantError(t, "onnxruntime", install.Options{Home: opts.Home, Arch: "armhf"}, "no build for arm")
}
