package text

import (
	"cmp"
	"unsafe"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/raw"
	"github.com/pgflat/pgflat/internal/types"
)

var concatenation = []functions.Builtin{
	functions.Stateful("textcat", functions.Args(types.Text, types.Text), types.Text, newJoiner).Operator("||").Chaining(),
	functions.Stateful("byteacat", functions.Args(types.Bytea, types.Bytea), types.Bytea, newJoiner).Operator("||").Chaining(),
	functions.Widened("||", types.Text, types.AnyNonArray, types.Text, types.Text),
	functions.Widened("||", types.AnyNonArray, types.Text, types.Text, types.Text),
	building("concat", functions.Args(types.Any), func(dst []byte, r functions.Row) ([]byte, error) {
		return appendJoined(dst, r, 0, "")
	}).Variadic(),
	building("concat_ws", functions.Args(types.Text, types.Any), func(dst []byte, r functions.Row) ([]byte, error) {
		if r.IsNull(0) {
			return dst, functions.ErrNull
		}
		return appendJoined(dst, r, 1, functions.Arg[string](r, 0))
	}).Variadic(),
	stringAgg(types.Text),
	stringAgg(types.Bytea),
}

// newJoiner returns || for one call site.
func newJoiner(*functions.Site) func(functions.Row) (string, error) {
	var results accretion
	return func(r functions.Row) (_ string, err error) {
		last, kept, before, size := results.last(), -1, 0, 0
		for n := range r.Columns {
			part := functions.Arg[string](r, n)
			if len(part) == len(last) && len(last) > 0 && unsafe.StringData(part) == unsafe.StringData(last) {
				kept, before = n, size
			}
			size += len(part)
		}
		var head, tail []byte
		if kept >= 0 {
			head, tail, err = results.widen(before, size-before-len(last))
		} else if err = results.begin(size); err == nil {
			tail, results.hi = results.memory, size
		}
		if err != nil {
			return "", err
		}
		for n := range kept {
			head = head[copy(head, functions.Arg[string](r, n)):]
		}
		for n := kept + 1; n < len(r.Columns); n++ {
			tail = tail[copy(tail, functions.Arg[string](r, n)):]
		}
		return results.last(), nil
	}
}

// building returns a function of values of any type, NULL included, that builds its result in a
// buffer kept between rows.
func building(name string, args []*types.Type, build func(dst []byte, r functions.Row) ([]byte, error)) functions.Builtin {
	return functions.Stateful(name, args, types.Text, func(*functions.Site) func(functions.Row) (string, error) {
		var buffer []byte
		var results accretion
		return func(r functions.Row) (_ string, err error) {
			if buffer, err = build(buffer[:0], r); err != nil {
				return "", err
			}
			return results.keep(buffer)
		}
	}).AcceptsNull().Stable()
}

func appendJoined(dst []byte, r functions.Row, first int, separator string) ([]byte, error) {
	before := ""
	for _, column := range r.Columns[first:] {
		if column.IsNull(r.Index) {
			continue
		}
		dst, before = column.FormatText(r.Context, append(dst, before...), r.Index), separator
		if err := types.CheckSize(len(dst)); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

// joined is the state of string_agg.
type joined struct {
	bytes   []byte
	started bool
}

func stringAgg(t types.Of[string]) functions.Builtin {
	return functions.Aggregate("string_agg", functions.Args(t, t), t, functions.Fold[joined, string]{
		Step: (*joined).add,
		Final: func(j *joined, _ *functions.Site) (string, error) {
			if !j.started {
				return "", functions.ErrNull
			}
			// Bytes are only ever appended, so the result may share them.
			return raw.String(j.bytes), nil
		},
	}).AcceptsNull().Named("value", "delimiter")
}

func (j *joined) add(r functions.Row) error {
	if r.IsNull(0) {
		return nil
	}
	value, delimiter := functions.Arg[string](r, 0), ""
	if j.started && !r.IsNull(1) {
		delimiter = functions.Arg[string](r, 1)
	}
	added := len(delimiter) + len(value)
	if err := cmp.Or(types.CheckSize(len(j.bytes)+added), r.Reserve(added)); err != nil {
		return err
	}
	j.bytes, j.started = append(append(j.bytes, delimiter...), value...), true
	return nil
}
