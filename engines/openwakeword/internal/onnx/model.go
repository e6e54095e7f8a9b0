// Package onnx reads the parts of an ONNX file that describe its computation.
package onnx

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// MaxBytes is the size of the largest model, its external weights included.
const MaxBytes = 64 << 20

// A Model is a graph and the version of the standard operators that it is written in.
type Model struct {
	Opset int
	Graph *Graph
	// External lists the other files that weights were read from.
	External []string
}

// A Graph lists its nodes so that each comes after those that it reads from.
type Graph struct {
	Nodes     []Node
	Constants map[string]*Tensor
	// Inputs leaves out those that have a constant value.
	Inputs, Outputs []Value
}

// A Value is an input or output of a graph. A size that is not fixed is -1.
type Value struct {
	Name  string
	Type  Type
	Shape []int
}

// A Node is one operation. An optional input that is absent has an empty name.
type Node struct {
	// Op has the operator's domain in front, unless that is the standard one.
	Op              string
	Inputs, Outputs []string
	Attributes      map[string]Attribute
}

// An Attribute holds one kind of value. A single number is a list of one.
type Attribute struct {
	Ints   []int
	Floats []float32
	Text   string
	Tensor *Tensor
	Graph  *Graph
}

// Ints returns a list of integers, or fallback when the node lacks it.
func (n Node) Ints(name string, fallback ...int) []int {
	if a := n.Attributes[name]; len(a.Ints) > 0 {
		return a.Ints
	}
	return fallback
}

// Int returns an integer, or fallback when the node lacks it.
func (n Node) Int(name string, fallback int) int { return n.Ints(name, fallback)[0] }

// Float returns a number, or fallback when the node lacks it.
func (n Node) Float(name string, fallback float32) float32 {
	if a := n.Attributes[name]; len(a.Floats) > 0 {
		return a.Floats[0]
	}
	return fallback
}

// Type is a tensor's element type, by ONNX's numbers.
type Type int

// The element types that are read.
const (
	Float32 Type = 1
	Int32   Type = 6
	Int64   Type = 7
	Bool    Type = 9
)

func (t Type) String() string {
	names := []string{"undefined", "float32", "uint8", "int8", "uint16", "int16", "int32", "int64", "string", "bool", "float16", "float64"}
	if t >= 0 && int(t) < len(names) {
		return names[t]
	}
	return fmt.Sprintf("type %d", int(t))
}

// A Tensor is a constant. Data has an element for each position of Shape.
// Integers serve only as sizes and axes, which float32 holds exactly. Data is
// nil for any other type than the four above.
type Tensor struct {
	Type  Type
	Shape []int
	Data  []float32
}

// Load reads a model, with any weights that it keeps in files beside it.
func Load(path string) (*Model, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	if len(data) >= 8 && string(data[4:8]) == "TFL3" {
		return nil, errors.New("it is a TensorFlow Lite model, so its name must end in .tflite")
	}
	var external []string
	files, total := map[string][]byte{}, len(data)
	m, err := Parse(data, func(name string) ([]byte, error) {
		if files[name] != nil {
			return files[name], nil
		}
		if !filepath.IsLocal(name) {
			return nil, fmt.Errorf("%q is outside the model's folder", name)
		}
		file := filepath.Join(filepath.Dir(path), name)
		content, err := ReadFile(file)
		if total += len(content); err == nil && total > MaxBytes {
			err = errTooLarge
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		files[name], external = content, append(external, file)
		return content, nil
	})
	if err != nil {
		return nil, err
	}
	m.External = external
	return m, nil
}

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MB", MaxBytes>>20)

// ReadFile reads a model's file of any format, and refuses what cannot be one without reading it.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file")
	case info.Size() > MaxBytes:
		return nil, errTooLarge
	case info.Size() == 0:
		return nil, errors.New("it is empty")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	return data, notText(data)
}
