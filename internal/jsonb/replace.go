package jsonb

import (
	"sort"

	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/raw"
)

// replace makes the usual edit, which gives a part that exists another value, by copying what lies around that.
// It declines any other.
func (e *Edit) replace(v Value, level int) (_ Value, ok bool) {
	if level == len(e.Path) {
		return e.Value, true
	}
	if e.Action != Replace && e.Action != Set && e.Action != Assign || len(e.Nulls) > 0 && e.Nulls[level] || v.Kind().IsScalar() {
		return "", false
	}
	var at int
	parts := v.Len()
	if v.Kind() == jsontext.Object {
		at, ok = v.placeOf(e.Path[level])
		at, parts = parts+at, 2*parts
	} else if at, ok = ParseIndex(e.Path[level]); at < 0 || at >= parts {
		ok = false
	}
	if !ok {
		return "", false
	}
	changed, ok := e.replace(v.part(at, parts), level+1)
	if !ok {
		return "", false
	}
	return v.withPart(at, parts, changed)
}

// placeOf returns where an object has a key, or would have it.
func (v Value) placeOf(key string) (at int, exists bool) {
	return sort.Find(v.Len(), func(i int) int { return compareKeys(key, v.keyAt(i)) })
}

// withPart replaces part i of n, unless the result is large or needs a header of another depth or width.
func (v Value) withPart(i, n int, part Value) (_ Value, ok bool) {
	old, width, fields := v.part(i, n), int(v[0]>>kindBits), 2+n
	size, end := len(v)+len(part)-len(old), v.header(2+i)
	if part.depth() != old.depth() || size >= memory.Large || widthFor(fields, size-1-width*fields) != width {
		return "", false
	}
	out := append(make([]byte, 0, size+3), v[:1+width*(2+i)]...)
	for k := 2 + i; k < fields; k++ {
		out = appendField(out, v.header(k)+size-len(v), width)
	}
	return Value(raw.String(append(append(append(out, v[len(out):end-len(old)]...), part...), v[end:]...))), true
}
