package json

import (
	"strconv"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var edits = []functions.Builtin{
	functions.Strict2("jsonb_concat", types.JSONB, types.JSONB, types.JSONB, jsonb.Concat).Operator("||"),
	functions.Strict2("jsonb_delete", types.JSONB, types.Text, types.JSONB, deleteKey).Operator("-"),
	functions.Strict2("jsonb_delete", types.JSONB, types.Int4, types.JSONB, deleteIndex).Operator("-"),
	functions.Strict2("", types.JSONB, textArray, types.JSONB, deleteKeys).Operator("-"),
	functions.Rowwise("jsonb_delete", functions.Args(types.JSONB, types.Text), types.JSONB, deleteArguments).Variadic().AcceptsNull(),
	functions.Strict2("jsonb_delete_path", types.JSONB, textArray, types.JSONB, deletePath).Operator("#-"),
	functions.Rowwise("jsonb_set", functions.Args(types.JSONB, textArray, types.JSONB, types.Bool), types.JSONB, set).
		Named("jsonb_in", "path", "replacement", "create_if_missing").Default("true"),
	functions.Rowwise("jsonb_set_lax", functions.Args(types.JSONB, textArray, types.JSONB, types.Bool, types.Text), types.JSONB, setLax).
		Named("jsonb_in", "path", "replacement", "create_if_missing", "null_value_treatment").Default("true", "use_json_null").AcceptsNull(),
	functions.Rowwise("jsonb_insert", functions.Args(types.JSONB, textArray, types.JSONB, types.Bool), types.JSONB, insert).
		Named("jsonb_in", "path", "replacement", "insert_after").Default("false"),
	functions.Rowwise("jsonb_subscript_assign", functions.Args(types.JSONB, types.JSONB, types.Text), types.JSONB, assign).Variadic().AcceptsNull(),
	functions.Strict2("jsonb_strip_nulls", types.JSONB, types.Bool, types.JSONB, stripBinary).Named("target", "strip_in_arrays").Default("false"),
	functions.Strict2("json_strip_nulls", types.JSON, types.Bool, types.JSON, stripText).Named("target", "strip_in_arrays").Default("false"),
	functions.Strict1("jsonb_pretty", types.JSONB, types.Text, func(v jsonb.Value) (string, error) { return v.Pretty(types.CheckBuffer) }),
}

func errDeleteFromScalar() error { return invalid("cannot delete from scalar") }

func deleteWhere(v jsonb.Value, drop func(string) bool) (jsonb.Value, error) {
	if v.Kind().IsScalar() {
		return "", errDeleteFromScalar()
	}
	return v.Without(drop)
}

func deleteKey(v jsonb.Value, key string) (jsonb.Value, error) {
	return deleteWhere(v, func(s string) bool { return s == key })
}

func deleteKeys(v jsonb.Value, keys types.Array) (jsonb.Value, error) {
	if keys.Rank() > 1 {
		return "", errSubscripts(wrongSubscriptCount)
	}
	unwanted := map[string]bool{}
	for i, key := range types.Elements[string](keys) {
		if !keys.IsNull(i) {
			unwanted[key] = true
		}
	}
	return deleteWhere(v, func(s string) bool { return unwanted[s] })
}

func deleteArguments(r functions.Row) (jsonb.Value, error) {
	if r.IsNull(0) {
		return "", functions.ErrNull
	}
	return deleteKeys(functions.Arg[jsonb.Value](r, 0), textsFrom(r, 1))
}

// textsFrom gathers variadic arguments.
func textsFrom(r functions.Row, first int) types.Array {
	texts := types.Text.NewColumn(len(r.Columns) - first)
	for _, c := range r.Columns[first:] {
		texts.AppendRow(c, r.Index)
	}
	return types.NewArray(texts)
}

func deleteIndex(v jsonb.Value, index int32) (jsonb.Value, error) {
	switch {
	case v.Kind().IsScalar():
		return "", errDeleteFromScalar()
	case v.Kind() == jsontext.Object:
		return "", invalid("cannot delete from object using integer index")
	}
	edit := jsonb.Edit{Action: jsonb.Remove, Path: []string{strconv.Itoa(int(index))}}
	return edit.Apply(v)
}

func deletePath(v jsonb.Value, path types.Array) (jsonb.Value, error) {
	return editAt(v, path, jsonb.Remove, "")
}

func editAt(v jsonb.Value, path types.Array, action jsonb.Action, value jsonb.Value) (jsonb.Value, error) {
	switch {
	case path.Rank() > 1:
		return "", errSubscripts(wrongSubscriptCount)
	case v.Kind().IsScalar() && action == jsonb.Remove:
		return "", invalid("cannot delete path in scalar")
	case v.Kind().IsScalar():
		return "", invalid("cannot set path in scalar")
	case path.Rank() == 0 || v.Len() == 0 && (action == jsonb.Remove || action == jsonb.Replace):
		return v, nil
	}
	edit := jsonb.Edit{Action: action, Path: types.Elements[string](path), Nulls: path.Nulls(), Value: value}
	return edit.Apply(v)
}

// editAsFlagged edits the first argument at the second, in the way that the fourth chooses.
func editAsFlagged(r functions.Row, ifFalse, ifTrue jsonb.Action) (jsonb.Value, error) {
	action := ifFalse
	if functions.Arg[bool](r, 3) {
		action = ifTrue
	}
	return editAt(functions.Arg[jsonb.Value](r, 0), functions.Arg[types.Array](r, 1), action, argOrElse(r, 2, jsonb.Null))
}

func argOrElse(r functions.Row, n int, ifNull jsonb.Value) jsonb.Value {
	if r.IsNull(n) {
		return ifNull
	}
	return functions.Arg[jsonb.Value](r, n)
}

func set(r functions.Row) (jsonb.Value, error) { return editAsFlagged(r, jsonb.Replace, jsonb.Set) }

func insert(r functions.Row) (jsonb.Value, error) {
	return editAsFlagged(r, jsonb.InsertBefore, jsonb.InsertAfter)
}

func setLax(r functions.Row) (jsonb.Value, error) {
	const choices = `null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception"`
	switch {
	case r.IsNull(0) || r.IsNull(1) || r.IsNull(3):
		return "", functions.ErrNull
	case r.IsNull(4):
		return "", invalid(choices)
	case !r.IsNull(2):
		return set(r)
	}
	switch functions.Arg[string](r, 4) {
	case "use_json_null":
		return set(r)
	case "delete_key":
		return deletePath(functions.Arg[jsonb.Value](r, 0), functions.Arg[types.Array](r, 1))
	case "return_target":
		return functions.Arg[jsonb.Value](r, 0), nil
	case "raise_exception":
		return "", pgerr.New(pgerr.NullValueNotAllowed, "JSON value must not be null").
			WithDetail(`Exception was raised because null_value_treatment is "raise_exception".`).
			WithHint("To avoid, either change the null_value_treatment argument or ensure that an SQL NULL is not passed.")
	}
	return "", invalid(choices)
}

// assign stores its second argument in the first, at the subscripts that follow.
func assign(r functions.Row) (jsonb.Value, error) {
	path := textsFrom(r, 2)
	if path.HasNull() {
		return "", pgerr.New(pgerr.NullValueNotAllowed, "jsonb subscript in assignment must not be null")
	}
	edit := jsonb.Edit{Action: jsonb.Assign, Path: types.Elements[string](path), Value: argOrElse(r, 1, jsonb.Null)}
	if len(edit.Path) == 0 {
		return edit.Value, nil
	}
	return edit.Apply(argOrElse(r, 0, jsonb.EmptyObject))
}
