package json

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/json/patheval"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsonpath"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// table yields the rows of JSON_TABLE before its columns are computed. Its arguments are the
// document, whether errors count, the row path followed by the nested paths, the position among these
// of each one's parent, the names of the variables, a placeholder and the variables' values. For each
// path a row holds the current item and its ordinal, or NULLs.
var table = setOf("sqljson_table",
	functions.Args(types.JSONB, types.Bool, types.JSONPath.Array, types.Int4.Array, textArray, types.Any), types.Record,
	func(site *functions.Site) *tableScan { return &tableScan{passing: newPassing(site)} },
).Variadic().AcceptsNull().Stable()

type tableScan struct {
	*passing
	document jsonb.Value // empty for NULL
	paths    []jsonpath.Path
	parents  []int32
	items    [][]patheval.Item // what each path last selected
	current  []tableItem
	out      []*types.Column
}

type tableItem struct {
	value   jsonb.Value
	ordinal int32 // 0 if the path has no part in the row
}

func (s *tableScan) load(r functions.Row) error {
	const names, firstValue = 4, 6
	if s.document = ""; types.AnyNull(r.Columns[:names+1], r.Index) {
		return nil
	}
	s.document, s.Silent = functions.Arg[jsonb.Value](r, 0), !functions.Arg[bool](r, 1)
	s.paths = types.Elements[jsonpath.Path](functions.Arg[types.Array](r, 2))
	s.parents = types.Elements[int32](functions.Arg[types.Array](r, 3))
	if len(s.paths) == 0 || len(r.Result.Fields) != 2*len(s.paths) || len(s.parents) != len(s.paths) {
		return invalid("sqljson_table must be called through JSON_TABLE")
	}
	if len(s.current) != len(s.paths) {
		s.items, s.current = make([][]patheval.Item, len(s.paths)), make([]tableItem, len(s.paths))
	}
	return s.pass(r, names, firstValue)
}

func (s *tableScan) fill(out []*types.Column) error {
	if s.out = out; s.document == "" {
		return nil
	}
	return s.scan(0, s.document)
}

// scan joins each item of a path to the rows of its nested paths, or else yields it alone.
func (s *tableScan) scan(path int, document jsonb.Value) error {
	items, err := s.Query(s.paths[path], document)
	switch {
	case s.Silences(err):
		return nil
	case err != nil:
		return err
	}
	s.items[path] = append(s.items[path][:0], items...)
	for i, item := range s.items[path] {
		s.current[path] = tableItem{item.Value, int32(i + 1)}
		before := s.out[0].Len()
		for child := path + 1; child < len(s.paths); child++ {
			if int(s.parents[child]) != path {
				continue
			}
			if err := s.scan(child, item.Value); err != nil {
				return err
			}
		}
		if s.out[0].Len() == before {
			if err := s.emit(); err != nil {
				return err
			}
		}
	}
	s.current[path] = tableItem{}
	return nil
}

func (s *tableScan) emit() error {
	if s.out[0].Len()*len(s.out) >= types.MaxElements {
		return pgerr.New(pgerr.ProgramLimitExceeded, "JSON_TABLE result exceeds the maximum of %d values", types.MaxElements)
	}
	for i, item := range s.current {
		if item.ordinal == 0 {
			s.out[2*i].AppendNull()
			s.out[2*i+1].AppendNull()
			continue
		}
		types.Append(s.out[2*i], item.value)
		types.Append(s.out[2*i+1], item.ordinal)
	}
	return nil
}
