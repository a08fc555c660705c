package load

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/pgflat/pgflat/internal/types"
)

// A column is one of the table's.
type column struct {
	name string
	// The name and pg_type.typcategory of its type or, for a domain, of the type below.
	typeName   string
	category   byte
	builtIn    bool
	hasDefault bool
	generated  bool

	source   *source
	inferred bool // the type was chosen for the values of source
}

// describe returns no columns if there is no such table.
func describe(ctx context.Context, conn *pgx.Conn, table pgx.Identifier) ([]column, error) {
	rows, _ := conn.Query(ctx, `
		WITH RECURSIVE typed AS (
			SELECT attnum, atttypid AS type, false AS defaulted FROM pg_attribute
			WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped
			UNION ALL
			SELECT attnum, typbasetype, defaulted OR typdefault IS NOT NULL FROM typed JOIN pg_type t ON t.oid = type WHERE typtype = 'd')
		SELECT attname::text, typname::text, typcategory::text, typnamespace = 'pg_catalog'::regnamespace,
			defaulted OR atthasdef OR attidentity <> '', attgenerated <> ''
		FROM typed JOIN pg_type t ON t.oid = type AND typtype <> 'd'
		JOIN pg_attribute a ON attrelid = to_regclass($1) AND a.attnum = typed.attnum
		ORDER BY a.attnum`, pgx.QueryExecModeExec, table.Sanitize())
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (c column, err error) {
		var category string
		if err = row.Scan(&c.name, &c.typeName, &category, &c.builtIn, &c.hasDefault, &c.generated); err == nil {
			c.category = category[0]
		}
		return c, err
	})
}

// label is what the file calls the column.
func (c *column) label() string {
	if c.source == nil {
		return c.name
	}
	return c.source.Name
}

func (c *column) isVector() bool { return c.typeName == "vector" || c.typeName == "halfvec" }

// sentAsText reports whether the type's binary form is its text.
func (c *column) sentAsText() bool {
	return c.category == 'E' || c.builtIn && slices.Contains([]string{"text", "varchar", "bpchar", "json"}, c.typeName)
}

// codec returns the type if it reads text here just as it does on a server, and otherwise nil.
func (c *column) codec() *types.Type {
	element, isArray := strings.CutPrefix(c.typeName, "_")
	if !c.builtIn || !slices.Contains(strings.Fields("bool int2 int4 int8 float4 float8 numeric text varchar uuid bytea date time timestamp timestamptz"), element) {
		return nil
	}
	if isArray {
		return types.ByName(element).Array
	}
	return types.ByName(element)
}

func (c *column) hasBinaryForm() bool {
	return c.isVector() || c.typeName == "jsonb" || c.sentAsText() || c.codec() != nil
}

// explain adds the way out, for a column that was taken for vectors and may be something else.
func (c *column) explain(err error) error {
	if c.inferred && c.source.certain && !c.source.namedAsVector {
		return fmt.Errorf("%w (if these are not vectors, pass --type %q)", err, c.source.Name+"=jsonb")
	}
	return err
}
