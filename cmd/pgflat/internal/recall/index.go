package recall

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/pgflat/pgflat/internal/lists"
)

// rowID identifies a row within a snapshot, with or without a key, and across partitions.
const rowID = "tableoid::text || ctid::text"

// An index is an approximate one. Its names and expressions are SQL, as the server has quoted them.
type index struct {
	oid                      uint32
	name, method, definition string
	table, bareTable         string
	column, columnType       string
	key, keyType             string // the indexed expression
	operator, operatorSchema string
	lists                    int
	// condition is the index's predicate and the user's.
	condition string
}

const indexesSQL = `
	SELECT i.oid, i.oid::regclass::text, amname::text, pg_get_indexdef(i.oid), pg_get_indexdef(i.oid, 1, true),
		typname::text, oprname::text, oprnamespace::regnamespace::text, coalesce(pg_get_expr(indpred, indrelid), 'true'),
		coalesce((SELECT option_value::int FROM pg_options_to_table(i.reloptions) WHERE option_name = 'lists'), 100)
	FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_am m ON m.oid = relam
	JOIN pg_opclass c ON c.oid = indclass[0] JOIN pg_type t ON t.oid = opcintype
	JOIN pg_amop ON amopfamily = opcfamily AND amoppurpose = 'o' JOIN pg_operator o ON o.oid = amopopr
	WHERE indrelid = $1::text::regclass AND indisvalid AND amname IN ('hnsw', 'ivfflat')
		AND ($3 = '' OR i.oid = to_regclass($3) OR relname = (parse_ident(nullif($3, '')))[1])
		AND (indkey[0] = $2 OR indexprs::text LIKE '%:varattno ' || $2 || ' %')
	ORDER BY 2`

func findIndex(ctx context.Context, conn *pgx.Conn, o Options) (x index, err error) {
	var number *int16
	err = conn.QueryRow(ctx, `
		SELECT c.oid::regclass::text, quote_ident(relname), attnum, coalesce(quote_ident(attname), ''), coalesce(format_type(atttypid, atttypmod), '')
		FROM pg_class c LEFT JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
			AND (attname = lower($2) OR $2 IN (attname::text, '"' || replace(attname, '"', '""') || '"'))
		WHERE c.oid = $1::text::regclass ORDER BY attname = lower($2) DESC LIMIT 1`, o.Table, o.Column).Scan(&x.table, &x.bareTable, &number, &x.column, &x.columnType)
	if err != nil {
		return x, err
	}
	if number == nil {
		return x, fmt.Errorf("%s has no column %s", x.table, o.Column)
	}
	rows, _ := conn.Query(ctx, indexesSQL, x.table, *number, o.Index)
	found, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (index, error) {
		err := row.Scan(&x.oid, &x.name, &x.method, &x.definition, &x.key, &x.keyType, &x.operator, &x.operatorSchema, &x.condition, &x.lists)
		return x, err
	})
	switch {
	case err != nil:
		return x, err
	case len(found) == 0 && o.Index != "":
		return x, fmt.Errorf("%s is not a valid hnsw or ivfflat index on %s.%s", o.Index, x.table, x.column)
	case len(found) == 0 && !strings.Contains(x.columnType, "vec") && !strings.HasPrefix(x.columnType, "bit"):
		return x, fmt.Errorf("%s.%s has the type %s, and no index makes vectors of it", x.table, x.column, x.columnType)
	case len(found) == 0:
		return x, fmt.Errorf("%s.%s has no valid hnsw or ivfflat index, so its searches are exact and miss nothing", x.table, x.column)
	case len(found) > 1:
		return x, fmt.Errorf("choose one of the indexes with --index:\n  %s", strings.Join(lists.Map(found, func(x index) string { return x.definition }), "\n  "))
	}
	if o.Where != "" {
		x.condition += " AND (" + o.Where + "\n)"
	}
	return x, nil
}

func (x index) parameter() string {
	if x.method == "hnsw" {
		return "hnsw.ef_search"
	}
	return "ivfflat.probes"
}

// settings returns the session's value of the parameter, and a range of values with it. The server knows
// the parameter only after it has used a vector.
func (x index) settings(ctx context.Context, conn *pgx.Conn) (current int, values []int, err error) {
	err = conn.QueryRow(ctx, "SELECT current_setting($1)::int", x.parameter()).Scan(&current)
	if x.method == "hnsw" {
		return current, []int{current, 20, 40, 80, 160, 320, 640}, err
	}
	// Beyond a few times the square root of the lists, an index saves little over a scan.
	for probes := 1; probes < x.lists && probes*probes <= 64*x.lists; probes *= 2 {
		values = append(values, probes)
	}
	return current, append(values, current), err
}

func (x index) search(limit int) string {
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s ORDER BY (%s) OPERATOR(%s.%s) $1 LIMIT %d",
		rowID, x.table, x.condition, x.key, x.operatorSchema, x.operator, limit)
}

// forceIndex makes the next searches use the index, and reports whether they would have anyway.
func (a *audit) forceIndex(ctx context.Context) (chosen bool, err error) {
	if _, err := a.conn.Exec(ctx, "SET LOCAL enable_seqscan TO DEFAULT; SET LOCAL enable_sort TO DEFAULT"); err != nil {
		return false, err
	}
	if chosen, _, err = a.plannerChoice(ctx); chosen || err != nil {
		return chosen, err
	}
	if _, err := a.conn.Exec(ctx, "SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off"); err != nil {
		return false, err
	}
	forced, instead, err := a.plannerChoice(ctx)
	if err == nil && !forced {
		err = fmt.Errorf("the planner does not use %s for this search, even with scans and sorts disabled, but: %s", a.index.name, instead)
	}
	return false, err
}

// A planNode is a part of EXPLAIN's JSON.
type planNode struct {
	Type  string `json:"Node Type"`
	Index string `json:"Index Name"`
	Plans []planNode
}

// scans appends the names of the indexes that are read, or else the kinds of scan.
func (n planNode) scans(all []string) []string {
	switch {
	case n.Index != "":
		all = append(all, n.Index)
	case len(n.Plans) == 0:
		all = append(all, n.Type)
	}
	for _, child := range n.Plans {
		all = child.scans(all)
	}
	return all
}

func (a *audit) plannerChoice(ctx context.Context) (usesIndex bool, scans string, err error) {
	var explained []struct{ Plan planNode }
	var names []string // of the index and its partitions
	err = a.conn.QueryRow(ctx, "EXPLAIN (FORMAT JSON) "+a.index.search(a.fetched()), pgx.QueryExecModeDescribeExec, a.queries[0].vector).Scan(&explained)
	if err == nil {
		err = a.conn.QueryRow(ctx, `SELECT array_agg(relname::text) FROM pg_class
			WHERE oid = $1 OR oid IN (SELECT relid FROM pg_partition_tree($1::oid))`, a.index.oid).Scan(&names)
	}
	if err != nil {
		return false, "", err
	}
	used := explained[0].Plan.scans(nil)
	return slices.ContainsFunc(used, func(name string) bool { return slices.Contains(names, name) }), strings.Join(used, ", "), nil
}
