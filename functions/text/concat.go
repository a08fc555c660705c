package text

import (
	"cmp"
	"unsafe"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

var concatenation = []functions.Builtin{
	functions.Stateful("textcat", functions.Args(types.Text, types.Text), types.Text, newJoiner).Operator("||").Chaining(),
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

// newJoiner returns || for one call site. Given its own last result first, as in a loop, it appends in
// the spare memory of that.
func newJoiner(*functions.Site) func(functions.Row) (string, error) {
	var last []byte
	var results types.Strings
	return func(r functions.Row) (string, error) {
		first, size := functions.Arg[string](r, 0), 0
		for n := range r.Columns {
			size += len(functions.Arg[string](r, n))
		}
		continues := len(first) > 0 && len(first) == len(last) && unsafe.StringData(first) == &last[0]
		if room := size; !continues || size > cap(last) {
			if err := types.AllotSize(size); err != nil {
				return "", err
			}
			if continues && types.CheckSize(size+size/4) == nil {
				room += size / 4
			}
			last = append(results.Buffer(room), first...)
		}
		for n := 1; n < len(r.Columns); n++ {
			last = append(last, functions.Arg[string](r, n)...)
		}
		return unsafe.String(unsafe.SliceData(last), len(last)), nil
	}
}

// building returns a function of values of any type, NULL included, that builds its result in a
// buffer kept between rows.
func building(name string, args []*types.Type, build func(dst []byte, r functions.Row) ([]byte, error)) functions.Builtin {
	return functions.Stateful(name, args, types.Text, func(*functions.Site) func(functions.Row) (string, error) {
		var buffer []byte
		return func(r functions.Row) (_ string, err error) {
			if buffer, err = build(buffer[:0], r); err != nil {
				return "", err
			}
			return string(buffer), nil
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
			return unsafe.String(unsafe.SliceData(j.bytes), len(j.bytes)), nil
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
