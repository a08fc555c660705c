package jsonb

import (
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// Action is what an Edit does at the end of its path.
type Action uint8

// The actions.
const (
	Remove       Action = iota
	Replace             // only a part that exists
	Set                 // also adds the last step of the path
	InsertBefore        // never replaces
	InsertAfter
	Assign // as to a subscript: adds the whole path, and pads arrays with nulls
)

// Edit changes one part of a document.
type Edit struct {
	Action Action
	Path   []string
	Nulls  []bool // the steps that are NULL, which fail once reached; may be empty
	Value  Value
}

// ParseIndex reads a step of a path as a position in an array.
func ParseIndex(step string) (int, bool) {
	i, err := strconv.ParseInt(strings.TrimLeft(step, " \t\n\v\f\r"), 10, 32)
	return int(i), err == nil
}

// Apply returns v with the edit made. The path must not be empty.
func (e *Edit) Apply(v Value) (Value, error) {
	if replaced, ok := e.replace(v, 0); ok {
		return replaced, nil
	}
	return Build(func(b *Builder) error { return e.descend(b, v, 0) })
}

func (e *Edit) descend(b *Builder, v Value, level int) error {
	switch {
	case len(e.Nulls) > 0 && e.Nulls[level]:
		return pgerr.New(pgerr.NullValueNotAllowed, "path element at position %d is null", level+1)
	case v.Kind() == jsontext.Object:
		return e.object(b, v, level)
	case v.Kind() == jsontext.Array:
		return e.array(b, v, level)
	case e.Action == Assign:
		return errKeyExists().WithDetail("The path assumes key is a composite object, but it is a scalar value.")
	}
	b.Add(v)
	return nil
}

func errKeyExists() *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, "cannot replace existing key")
}

func (e *Edit) isLast(level int) bool { return level == len(e.Path)-1 }

// creates reports whether a missing step is added.
func (e *Edit) creates(level int) bool {
	return e.Action == Assign || e.Action >= Set && e.isLast(level)
}

func (e *Edit) object(b *Builder, v Value, level int) (err error) {
	name := e.Path[level]
	b.Open(jsontext.Object)
	// Members that come in order need no sorting.
	at, exists := v.placeOf(name)
	for i := range at {
		b.addPart(v, i)
	}
	var old Value
	if exists {
		old, at = v.At(at), at+1
	}
	switch {
	case !exists && e.creates(level):
		b.Key(name)
		e.create(b, level+1)
	case !exists:
	case !e.isLast(level):
		b.Key(name)
		err = e.descend(b, old, level+1)
	case e.Action == InsertBefore || e.Action == InsertAfter:
		err = errKeyExists().WithHint("Try using the function jsonb_set to replace key value.")
	case e.Action != Remove:
		b.Member(name, e.Value)
	}
	if err != nil {
		return err
	}
	for i := at; i < v.Len(); i++ {
		b.addPart(v, i)
	}
	b.Close()
	return nil
}

func (e *Edit) array(b *Builder, v Value, level int) error {
	written, ok := ParseIndex(e.Path[level])
	index := written
	if index < 0 {
		index += v.Len()
	}
	switch {
	case !ok:
		return pgerr.New(pgerr.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`, level+1, e.Path[level])
	case index < 0 && e.Action == Assign:
		return pgerr.New(pgerr.InvalidParameterValue, "path element at position %d is out of range: %d", level+1, written)
	}
	b.Open(jsontext.Array)
	if index < 0 && e.creates(level) {
		b.Add(e.Value)
	}
	for i := range v.Len() {
		if i != index {
			b.Add(v.At(i))
		} else if err := e.element(b, v.At(i), level); err != nil {
			return err
		}
	}
	if index >= v.Len() && e.creates(level) {
		if e.Action == Assign {
			b.pad(index - v.Len())
		}
		e.create(b, level+1)
	}
	b.Close()
	return nil
}

func (e *Edit) element(b *Builder, old Value, level int) error {
	if !e.isLast(level) {
		return e.descend(b, old, level+1)
	}
	if e.Action == InsertAfter {
		b.Add(old)
	}
	if e.Action != Remove {
		b.Add(e.Value)
	}
	if e.Action == InsertBefore {
		b.Add(old)
	}
	return nil
}

// create adds the value inside new containers for the steps from level on.
func (e *Edit) create(b *Builder, level int) {
	for _, step := range e.Path[level:] {
		if index, ok := ParseIndex(step); ok {
			b.Open(jsontext.Array)
			b.pad(index)
		} else {
			b.Open(jsontext.Object)
			b.Key(step)
		}
	}
	b.Add(e.Value)
	for range e.Path[level:] {
		b.Close()
	}
}

func (b *Builder) pad(nulls int) {
	const bytesPerNull = len(Null) + 4
	for i := 0; i < nulls && b.hasRoom((nulls-i)*bytesPerNull); i++ {
		b.Add(Null)
	}
}

// Concat merges two objects, and otherwise joins two arrays, other values counting as arrays of one.
func Concat(x, y Value) (Value, error) {
	kind := jsontext.Array
	if x.Kind() == jsontext.Object && y.Kind() == jsontext.Object {
		kind = jsontext.Object
	}
	return Build(func(b *Builder) error {
		b.Open(kind)
		for _, v := range [...]Value{x, y} {
			if v.Kind() != kind {
				b.Add(v)
				continue
			}
			for i := range v.Len() {
				b.addPart(v, i)
			}
		}
		b.Close()
		return nil
	})
}

// addPart copies element or member i of a container.
func (b *Builder) addPart(v Value, i int) {
	if v.Kind() == jsontext.Object {
		b.Key(v.keyAt(i))
	}
	b.Add(v.At(i))
}

// Without returns a container without the keys, or the elements that are strings, that drop selects.
func (v Value) Without(drop func(string) bool) (Value, error) {
	return Build(func(b *Builder) error {
		b.Open(v.Kind())
		for i := range v.Len() {
			if v.Kind() == jsontext.Object && drop(v.keyAt(i)) {
				continue
			}
			if part := v.At(i); v.Kind() == jsontext.Object || part.Kind() != jsontext.String || !drop(part.Text()) {
				b.addPart(v, i)
			}
		}
		b.Close()
		return nil
	})
}

// Walk passes the parts of v to h, as parsing its text would.
func (v Value) Walk(h jsontext.Handler) {
	if v.Kind().IsScalar() {
		h.Scalar(v.Kind(), v.Text())
		return
	}
	h.Open(v.Kind())
	for i := range v.Len() {
		if v.Kind() == jsontext.Object {
			h.Key(v.keyAt(i))
		}
		v.At(i).Walk(h)
	}
	h.Close()
}
