package bytea

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

var (
	// unspaced are the types, beside those that name objects, whose function has no underscore before "send".
	unspaced = strings.Fields(`bool bytea char name int2 int4 int8 int2vector oid oidvector text tid xid cid
		float4 float8 bpchar varchar tsvector tsquery`)
	unsent = strings.Fields(`aclitem refcursor pg_node_tree unknown`)
)

// Senders returns, for each type, the function that gives a value's binary form.
func Senders() []functions.Builtin {
	rows := []functions.Builtin{
		sender("array_send", types.AnyArray.Type).Stable(), sender("record_send", types.Record.Type).Stable(),
	}
	for t := range types.All() {
		name := t.Name + "_send"
		switch {
		case t.IsArray() || t.Category == types.PseudoCategory || slices.Contains(unsent, t.Name):
			continue
		case slices.Contains(unspaced, t.Name) || strings.HasPrefix(t.Name, "reg"):
			name = t.Name + "send"
		}
		row := sender(name, t).From(t.Extension)
		if t.Category == types.StringCategory { // in PostgreSQL it depends on the client's encoding
			row = row.Stable()
		}
		rows = append(rows, row)
	}
	return rows
}

func sender(name string, t *types.Type) functions.Builtin {
	return functions.Rowwise(name, functions.Args(t), types.Bytea, func(r functions.Row) (string, error) {
		return string(r.Columns[0].FormatBinary(r.Context, nil, r.Index)), nil
	})
}
