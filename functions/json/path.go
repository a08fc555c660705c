package json

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/json/patheval"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsonpath"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var pathOperands = functions.Args(types.JSONB, types.JSONPath)

var pathQueries = slices.Concat(pathFunctions("", false), pathFunctions("_tz", true), []functions.Builtin{
	pathFunction("jsonb_path_exists_opr", pathOperands, types.Bool, false, (*pathCall).exists).Operator("@?"),
	pathFunction("jsonb_path_match_opr", pathOperands, types.Bool, false, (*pathCall).match).Operator("@@"),
})

func pathFunctions(suffix string, useZone bool) []functions.Builtin {
	args := slices.Concat(pathOperands, functions.Args(types.JSONB, types.Bool))
	rows := []functions.Builtin{
		pathFunction("jsonb_path_exists", args, types.Bool, useZone, (*pathCall).exists),
		pathFunction("jsonb_path_match", args, types.Bool, useZone, (*pathCall).match),
		pathFunction("jsonb_path_query_array", args, types.JSONB, useZone, (*pathCall).array),
		pathFunction("jsonb_path_query_first", args, types.JSONB, useZone, (*pathCall).first),
		setOf("jsonb_path_query", args, types.JSONB, func(site *functions.Site) *pathCall { return newPathCall(site, useZone) }),
	}
	for i, row := range rows {
		if row.Name += suffix; useZone {
			row = row.Stable()
		}
		rows[i] = row.Named("target", "path", "vars", "silent").Default("{}", "false")
	}
	return rows
}

func pathFunction[R any](name string, args []*types.Type, result types.Of[R], useZone bool, f func(*pathCall) (R, error)) functions.Builtin {
	return functions.Stateful(name, args, result, func(site *functions.Site) func(functions.Row) (R, error) {
		c := newPathCall(site, useZone)
		return func(r functions.Row) (none R, err error) {
			if err := c.load(r); err != nil {
				return none, err
			}
			return f(c)
		}
	})
}

// pathCall is the arguments of a path function. The operators have no variables, and are silent.
type pathCall struct {
	evaluator    patheval.Evaluator
	target, vars jsonb.Value
	path         jsonpath.Path
}

func newPathCall(site *functions.Site, useZone bool) *pathCall {
	c := new(pathCall)
	c.evaluator = patheval.Evaluator{Env: site.Env, Variables: c, UseZone: useZone}
	return c
}

func (c *pathCall) load(r functions.Row) error {
	c.target, c.path = functions.Arg[jsonb.Value](r, 0), functions.Arg[jsonpath.Path](r, 1)
	c.vars, c.evaluator.Silent = functions.ArgOr(r, 2, jsonb.EmptyObject), functions.ArgOr(r, 3, true)
	if c.vars.Kind() != jsontext.Object {
		return invalid(`"vars" argument is not an object`).
			WithDetail(`Jsonpath parameters should be encoded as key-value pairs of "vars" object.`)
	}
	return nil
}

func (c *pathCall) Lookup(name string) (patheval.Item, bool) {
	value, ok := c.vars.Field(name)
	return patheval.Item{Value: value}, ok
}

func (c *pathCall) query() ([]patheval.Item, error) {
	items, err := c.evaluator.Query(c.path, c.target)
	if c.evaluator.Silences(err) {
		return items, nil
	}
	return items, err
}

func (c *pathCall) exists() (bool, error) {
	found, err := c.evaluator.Exists(c.path, c.target)
	if c.evaluator.Silences(err) {
		return false, functions.ErrNull
	}
	return found, err
}

func (c *pathCall) match() (bool, error) {
	switch items, err := c.query(); {
	case err != nil:
		return false, err
	case len(items) == 1 && items[0].Value.Kind() == jsontext.Boolean:
		return items[0].Value == jsonb.True, nil
	case len(items) == 1 && items[0].Value == jsonb.Null, c.evaluator.Silent:
		return false, functions.ErrNull
	}
	return false, pgerr.New(pgerr.SingletonSQLJSONItemRequired, "single boolean result is expected")
}

func (c *pathCall) first() (jsonb.Value, error) {
	switch items, err := c.query(); {
	case err != nil:
		return "", err
	case len(items) > 0:
		return items[0].Value, nil
	}
	return "", functions.ErrNull
}

func (c *pathCall) array() (jsonb.Value, error) {
	items, err := c.query()
	if err != nil {
		return "", err
	}
	return arrayOfItems(items)
}

func arrayOfItems(items []patheval.Item) (jsonb.Value, error) {
	return jsonb.Build(func(b *jsonb.Builder) error {
		b.Open(jsontext.Array)
		for _, item := range items {
			b.Add(item.Value)
		}
		b.Close()
		return nil
	})
}

func (c *pathCall) fill(out []*types.Column) error {
	items, err := c.query()
	for _, item := range items {
		types.Append(out[0], item.Value)
	}
	return err
}
