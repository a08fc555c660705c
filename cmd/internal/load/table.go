package load

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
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

	spelling spelling
	asText   bool  // the type's binary form is its text
	codec    codec // set if the type is among sharedCodecs

	source   *source
	inferred bool // the type was chosen for the values of source
}

// A spelling is a family of types whose values need the same care on their way from a file.
type spelling uint8

const (
	verbatim spelling = iota
	asVector
	asJSON
	asArray
	asInteger
	asNumber
	asMoment
	asUUID
)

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
			c.classify()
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

func (c *column) classify() {
	switch {
	case c.typeName == "vector" || c.typeName == "halfvec":
		c.spelling = asVector
	case c.typeName == "json" || c.typeName == "jsonb":
		c.spelling = asJSON
	case c.category == 'A':
		c.spelling = asArray
	case c.category == 'N' && strings.HasPrefix(c.typeName, "int"):
		c.spelling = asInteger
	case c.category == 'N':
		c.spelling = asNumber
	case c.typeName == "date" || strings.HasPrefix(c.typeName, "timestamp"):
		c.spelling = asMoment
	case c.typeName == "uuid":
		c.spelling = asUUID
	}
	c.asText = c.category == 'E' || c.builtIn && slices.Contains([]string{"text", "varchar", "bpchar", "json"}, c.typeName)
	if i := slices.IndexFunc(sharedCodecs, func(s namedCodec) bool { return s.typeName == c.typeName }); c.builtIn && i >= 0 {
		c.codec = sharedCodecs[i].codec
	}
}

func (c *column) isVector() bool { return c.spelling == asVector }

func (c *column) hasBinaryForm() bool {
	return c.isVector() || c.typeName == "jsonb" || c.asText || c.codec != nil
}

// explain adds the way out, for a column that was taken for vectors and may be something else.
func (c *column) explain(err error) error {
	if c.inferred && c.source.certain && !c.source.namedAsVector {
		return fmt.Errorf("%w (if these are not vectors, pass --type %q)", err, c.source.Name+"=jsonb")
	}
	return err
}
