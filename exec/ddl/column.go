package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

const maxColumns = 1600

// field resolves the name, type and collation of a column.
func (s *statement) field(def *pg.ColumnDef) (field types.Field, err error) {
	switch name := rangeVar(def.TypeName.Names).Relname; name {
	case "serial", "serial2", "serial4", "serial8", "smallserial", "bigserial":
		return field, pgerr.Unsupported("type " + name).At(def.TypeName.Location)
	}
	field.Name = def.Colname
	if field.Type, field.Typmod, err = s.binder.Type(def.TypeName); err != nil {
		return field, err
	}
	return field, s.checkCollation(def.CollClause, field.Type)
}

func (s *statement) checkCollation(clause *pg.CollateClause, t *types.Type) error {
	if clause == nil {
		return nil
	}
	if err := s.binder.Collation(clause); err != nil {
		return err
	}
	if t.Category != types.StringCategory && (t.Elem == nil || t.Elem.Category != types.StringCategory) {
		return pgerr.New(pgerr.DatatypeMismatch, "collations are not supported by type %s", t).At(clause.Location)
	}
	return nil
}

// checkFields checks the columns of a table, view or composite type.
func checkFields(fields []types.Field) error {
	if len(fields) > maxColumns {
		return pgerr.New(pgerr.TooManyColumns, "tables can have at most %d columns", maxColumns)
	}
	seen := map[string]bool{}
	for _, field := range fields {
		if seen[field.Name] {
			return pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, field.Name)
		}
		seen[field.Name] = true
		if isPseudo(field.Type) {
			return pgerr.New(pgerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, field.Name, field.Type)
		}
	}
	return nil
}

func isPseudo(t *types.Type) bool {
	return t.Category == types.PseudoCategory || t.Is(types.Unknown) || t.Elem != nil && isPseudo(t.Elem)
}
