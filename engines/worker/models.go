package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/disk"
)

// MaxModels is the most files that are screened at once.
const MaxModels = 2000

// ChooseWithModels is [Choose], with an engine for each model file at the paths too. With any paths, no specs
// means no further engines. A file that no engine loads is absent, and it is an error only if none loads.
func ChooseWithModels(ctx context.Context, specs []engines.Spec, paths []string, keyword string, opts Options) (c Choice, err error) {
	if len(paths) == 0 {
		return Choose(ctx, specs, keyword, opts)
	}
	files, err := modelFiles(paths)
	if err != nil {
		return c, err
	}
	if len(specs) > 0 {
		if c, err = Choose(ctx, specs, keyword, opts); err != nil {
			return c, err
		}
	}
	opts.describers = describers{}
	defer opts.describers.stop()
	var loaded []*Engine
	var refused []Problem
	// parts are the files that models load, such as a manifest's network, or the embedding beside a head.
	parts := map[string]bool{}
	for _, file := range files {
		if parts[disk.Absolute(file)] {
			continue
		}
		e, err := prepareModel(ctx, file, keyword, opts)
		if ctx.Err() != nil {
			return c, ctx.Err()
		}
		if err != nil {
			// A manifest's refusal speaks for the network of the same name.
			if !slices.ContainsFunc(refused, func(p Problem) bool { return p.Label == stem(file)+".json" }) {
				refused = append(refused, Problem{file, err})
			}
			continue
		}
		loaded = append(loaded, e)
		for _, path := range e.Info.Paths {
			parts[disk.Absolute(path)] = true
		}
	}
	if len(loaded) == 0 {
		return c, fmt.Errorf("no model file loads. %s: %w", refused[0].Label, refused[0].Err)
	}
	c.Absent = append(c.Absent, slices.DeleteFunc(refused, func(p Problem) bool { return parts[disk.Absolute(p.Label)] })...)
	c.addModels(loaded)
	return c, nil
}

// modelTypes lists the extensions that some engine takes.
func modelTypes() (extensions []string) {
	for _, name := range engines.Names() {
		d, _ := engines.Lookup(name)
		extensions = append(extensions, d.ModelTypes...)
	}
	return slices.Compact(slices.Sorted(slices.Values(extensions)))
}

func extension(file string) string { return strings.ToLower(filepath.Ext(file)) }

func stem(file string) string { return strings.TrimSuffix(file, filepath.Ext(file)) }

// modelFiles puts manifests first, so that each claims its network.
func modelFiles(paths []string) (files []string, err error) {
	types := modelTypes()
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, fmt.Errorf("models: %w", err)
		}
		if !info.IsDir() {
			files = append(files, filepath.Clean(root))
			continue
		}
		before := len(files)
		err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case len(files) > MaxModels:
				return fmt.Errorf("there are more than the limit of %d model files", MaxModels)
			case name != "." && strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
				return fs.SkipDir
			case !strings.HasPrefix(entry.Name(), ".") && !entry.IsDir() && slices.Contains(types, extension(name)):
				files = append(files, filepath.Join(root, name))
			}
			return nil
		})
		if err == nil && len(files) == before {
			err = fmt.Errorf("no file there ends in %s", strings.Join(types, ", "))
		}
		if err != nil {
			return nil, fmt.Errorf("models in %s: %w", root, err)
		}
	}
	slices.Sort(files)
	files = slices.Compact(files)
	isManifest := func(file string) bool { return extension(file) == ".json" }
	manifests := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isManifest(file) })
	return append(manifests, slices.DeleteFunc(files, isManifest)...), nil
}

// prepareModel tries each engine that takes such files. Only loading tells whose a TensorFlow Lite file is.
func prepareModel(ctx context.Context, file, keyword string, opts Options) (*Engine, error) {
	var reasons []string
	for _, name := range engines.Names() {
		if d, _ := engines.Lookup(name); slices.Contains(d.ModelTypes, extension(file)) {
			e, err := Prepare(ctx, engines.Spec{Name: name, Options: map[string]string{"model": file}}, keyword, opts)
			if err == nil {
				return e, nil
			}
			reason := strings.NewReplacer(disk.Absolute(file)+": ", "", file+": ", "").Replace(err.Error())
			if !slices.ContainsFunc(reasons, func(said string) bool { return strings.HasSuffix(said, ": "+reason) }) {
				reasons = append(reasons, name+": "+reason)
			}
		}
	}
	if len(reasons) == 0 {
		return nil, fmt.Errorf("a model's name ends in %s", strings.Join(modelTypes(), ", "))
	}
	return nil, errors.New(strings.Join(reasons, "; "))
}

// addModels labels each model by the shortest form of its path that no other engine has.
func (c *Choice) addModels(models []*Engine) {
	uses := map[string]int{}
	for _, e := range c.Ready {
		uses[e.Label]++
	}
	for _, p := range c.Failed {
		uses[p.Label]++
	}
	for _, e := range models {
		for _, label := range labelsFor(e.Spec.Options["model"]) {
			uses[label]++
		}
	}
	for _, e := range models {
		file := e.Spec.Options["model"]
		labels := labelsFor(file)
		e.Label = file
		if i := slices.IndexFunc(labels, func(label string) bool { return uses[label] == 1 }); i >= 0 {
			e.Label = labels[i]
		}
		e.Spec.Label = e.Label
	}
	slices.SortFunc(models, func(a, b *Engine) int { return strings.Compare(a.Label, b.Label) })
	c.Ready = append(c.Ready, models...)
}

// labelsFor gives "a", "a.onnx", "v1/a", "v1/a.onnx" and so on.
func labelsFor(file string) (labels []string) {
	folders := strings.Split(file, "/")
	for i := len(folders) - 1; i >= 0; i-- {
		end := strings.Join(folders[i:], "/")
		labels = append(labels, stem(end), end)
	}
	return labels
}
