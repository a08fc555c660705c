package load

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
	"github.com/pgflat/pgflat/internal/lists"
)

const uniqueViolation, queryCanceled = "23505", "57014"

// isAboutRows tells the server's own objection to a row from its echo of the client giving up.
func isAboutRows(err error) bool {
	report, ok := errors.AsType[*pgconn.PgError](err)
	return ok && report.Code != queryCanceled
}

// locate restates a server's error with the place in the file. The server counts the rows that it was
// sent, so the file is read once more, which spares a load from remembering every row's line.
func (p *plan) locate(ctx context.Context, conn *pgx.Conn, err error) error {
	report, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || p.columns == nil {
		return err
	}
	position, columns := p.position(report.Where)
	if len(columns) == 0 {
		columns = p.constrained(ctx, conn, report)
	}
	if err = (serverError{report}); len(columns) == 1 {
		err = p.columns[columns[0]].explain(err)
	}
	// Foreign and deferred keys are checked after the last row, so only their values are known.
	matches := p.hasKey(report.Detail, columns)
	switch {
	case position > 0:
		matches = func(datafile.Row) bool { return true }
	case len(columns) == 0:
		return err
	case report.Code == uniqueViolation:
		position = 2
	default:
		position = 1
	}
	_ = p.file.Each(func(row datafile.Row) error { // without the row, the error still stands
		if len(row.Fields) > 0 && matches(row) {
			if position--; position == 0 {
				err = p.file.At(row.Number, err, lists.Map(columns, func(i int) string { return p.columns[i].label() })...)
				return errEnough
			}
		}
		return ctx.Err()
	})
	return err
}

// position reads a context such as "COPY items, line 3, column id", in whatever language.
func (p *plan) position(where string) (row int64, columns []int) {
	table := regexp.QuoteMeta(p.table[len(p.table)-1])
	match := regexp.MustCompile(`(?ms)^COPY ` + table + `, \D*(\d+)(?:, \S+ (.*))?`).FindStringSubmatch(where)
	if match == nil {
		return 0, nil
	}
	row, _ = strconv.ParseInt(match[1], 10, 64)
	if i := slices.IndexFunc(p.columns, func(c column) bool { return match[2] == c.name || strings.HasPrefix(match[2], c.name+": ") }); i >= 0 {
		columns = []int{i}
	}
	return row, columns
}

// constrained returns the columns of the constraint that was violated.
func (p *plan) constrained(ctx context.Context, conn *pgx.Conn, report *pgconn.PgError) (columns []int) {
	names := []string{report.ColumnName}
	if report.ColumnName == "" && report.ConstraintName != "" {
		rows, _ := conn.Query(ctx, `
			SELECT attname::text FROM pg_attribute, unnest(coalesce(
				(SELECT conkey FROM pg_constraint WHERE conrelid = to_regclass($1) AND conname = $2),
				(SELECT indkey::int2[] FROM pg_index JOIN pg_class c ON c.oid = indexrelid WHERE indrelid = to_regclass($1) AND relname = $2)
			)) WITH ORDINALITY k (number, place)
			WHERE attrelid = to_regclass($1) AND attnum = number ORDER BY place`,
			pgx.QueryExecModeExec, p.table.Sanitize(), report.ConstraintName)
		names, _ = pgx.CollectRows(rows, pgx.RowTo[string]) // without them, the error still stands
	}
	for _, name := range names {
		if i := slices.IndexFunc(p.columns, func(c column) bool { return c.name == name }); i >= 0 {
			columns = append(columns, i)
		}
	}
	return columns
}

// hasKey returns a test for the key in a detail such as "Key (a, b)=(1, 2) is not present".
func (p *plan) hasKey(detail string, columns []int) func(datafile.Row) bool {
	e := encoder{plan: p}
	return func(row datafile.Row) bool {
		if e.arrange(row) != nil {
			return false
		}
		key := lists.Map(columns, func(i int) string {
			text, _ := e.spell(&p.columns[i], e.values[i])
			return text
		})
		return strings.Contains(detail, ")=("+strings.Join(key, ", ")+")")
	}
}

// A serverError prints with its detail, and without the whole of a long value.
type serverError struct{ *pgconn.PgError }

func (e serverError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%.200s (SQLSTATE %s): %.200s", e.Message, e.Code, e.Detail), ": ")
}

func (e serverError) Unwrap() error { return e.PgError }
