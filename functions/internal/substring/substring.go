// Package substring states once what strings of characters, bytes and bits do alike with their parts.
//
// Invariant: positions are added as int, so a sum that would overflow an int32 is clipped or refused, and
// never wraps.
package substring

import (
	"math"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Of is a kind of string.
type Of[T any] struct {
	Type   types.Of[T]
	Length func(T) int
	// Slice returns count units after the first skip, or as many of them as there are.
	Slice  func(v T, skip, count int) T
	Concat func(a, b T) (T, error)
}

// Substring returns the two overloads of substring, under the given name.
func (s Of[T]) Substring(name string) []functions.Builtin {
	return []functions.Builtin{
		functions.Pure2(name, s.Type, types.Int4, s.Type, func(v T, start int32) T { return s.from(v, int(start)) }),
		functions.Strict3(name, s.Type, types.Int4, types.Int4, s.Type, s.substring),
	}
}

// Overlay returns the two overloads of overlay.
func (s Of[T]) Overlay() []functions.Builtin {
	overlay := func(r functions.Row) (T, error) {
		v, placed := functions.Arg[T](r, 0), functions.Arg[T](r, 1)
		return s.overlay(v, placed, int(functions.Arg[int32](r, 2)), int(functions.ArgOr(r, 3, int32(s.Length(placed)))))
	}
	return []functions.Builtin{
		functions.Rowwise("overlay", functions.Args(s.Type, s.Type, types.Int4), s.Type, overlay),
		functions.Rowwise("overlay", functions.Args(s.Type, s.Type, types.Int4, types.Int4), s.Type, overlay),
	}
}

func negativeLength() error {
	return pgerr.New(pgerr.SubstringError, "negative substring length not allowed")
}

func (s Of[T]) from(v T, start int) T { return s.Slice(v, max(start-1, 0), math.MaxInt32) }

func (s Of[T]) substring(v T, start, count int32) (none T, err error) {
	if count < 0 {
		return none, negativeLength()
	}
	skip := max(int(start)-1, 0)
	return s.Slice(v, skip, max(int(start)-1+int(count)-skip, 0)), nil
}

func (s Of[T]) overlay(v, placed T, start, count int) (none T, err error) {
	switch {
	case start < 1:
		return none, negativeLength()
	case start+count > math.MaxInt32:
		return none, pgerr.New(pgerr.NumericValueOutOfRange, "integer out of range")
	}
	head, err := s.Concat(s.Slice(v, 0, start-1), placed)
	if err != nil {
		return none, err
	}
	return s.Concat(head, s.from(v, start+count))
}

// Join is Concat for values that are Go strings.
func Join(a, b string) (string, error) {
	if err := types.AllotSize(len(a) + len(b)); err != nil {
		return "", err
	}
	return a + b, nil
}
