package array

import (
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/types"
)

var conversions = []functions.Builtin{
	functions.Rowwise("array_to_string", functions.Args(types.AnyArray, types.Text), types.Text, join).Stable(),
	functions.Rowwise("array_to_string", functions.Args(types.AnyArray, types.Text, types.Text), types.Text, join).Stable().AcceptsNull(),
	functions.Rowwise("string_to_array", functions.Args(types.Text, types.Text), types.Text.ArrayOf(), splitToArray).AcceptsNull(),
	functions.Rowwise("string_to_array", functions.Args(types.Text, types.Text, types.Text), types.Text.ArrayOf(), splitToArray).AcceptsNull(),
	functions.Streaming("string_to_table", functions.Args(types.Text, types.Text), types.Text, splitToTable).AcceptsNull(),
	functions.Streaming("string_to_table", functions.Args(types.Text, types.Text, types.Text), types.Text, splitToTable).AcceptsNull(),
}

// nullText returns the optional third argument, which stands for NULL elements.
func nullText(r functions.Row) (text string, given bool) {
	return functions.ArgOr(r, 2, ""), len(r.Columns) > 2 && !r.IsNull(2)
}

func join(r functions.Row) (string, error) {
	if r.IsNull(0) || r.IsNull(1) {
		return "", functions.ErrNull
	}
	elements, lo, hi := functions.Arg[types.Array](r, 0).Span()
	delimiter := functions.Arg[string](r, 1)
	null, showNulls := nullText(r)
	text := make([]byte, 0, 64)
	for i := lo; i < hi; i++ {
		if !elements.IsNull(i) {
			text = append(elements.FormatText(r.Context, text, i), delimiter...)
		} else if showNulls {
			text = append(append(text, null...), delimiter...)
		}
		if err := types.CheckBuffer(len(text)); err != nil {
			return "", err
		}
	}
	return string(text[:max(len(text)-len(delimiter), 0)]), nil
}

// split returns the fields of the first argument. A NULL delimiter parts every character, and an
// empty one nothing.
func split(r functions.Row) (*types.Column, error) {
	var fields []string
	text, delimiter := functions.Arg[string](r, 0), functions.Arg[string](r, 1)
	if r.IsNull(1) {
		delimiter = ""
	}
	if !r.IsNull(0) && len(text) >= memory.Large && (r.IsNull(1) || delimiter != "") {
		if err := types.Text.AllotElements(strings.Count(text, delimiter) + 1); err != nil {
			return nil, err
		}
	}
	switch {
	case r.IsNull(0) || text == "":
	case r.IsNull(1):
		fields = strings.Split(text, "")
	case delimiter == "":
		fields = []string{text}
	default:
		fields = strings.Split(text, delimiter)
	}
	column := types.Text.Column(fields...)
	if null, given := nullText(r); given {
		for i, field := range fields {
			if field == null {
				column.SetNull(i)
			}
		}
	}
	return column, nil
}

func splitToArray(r functions.Row) (types.Array, error) {
	if r.IsNull(0) {
		return types.Array{}, functions.ErrNull
	}
	fields, err := split(r)
	if err != nil {
		return types.Array{}, err
	}
	return types.NewArray(fields), nil
}

func splitToTable(r functions.Row) (functions.Stream, error) {
	fields, err := split(r)
	if err != nil {
		return nil, err
	}
	return streamOf(types.NewArray(fields), false), nil
}
