package indexes

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

func isPrimary(c *pg.Constraint) bool { return c.Contype == pg.ConstrType_CONSTR_PRIMARY }

// AddKeys is AddKey for the constraints of a new table. The primary key comes first, and a
// constraint that repeats an earlier one adds at most its name.
func AddKeys(ed *edit.Editor, table *catalog.Table, constraints []*pg.Constraint) error {
	var kept []*pg.Constraint
	for _, primary := range []bool{true, false} {
		for _, c := range constraints {
			if isPrimary(c) != primary {
				continue
			}
			if c.Indexname != "" {
				return pgerr.New(pgerr.FeatureNotSupported, "cannot use an existing index in CREATE TABLE").At(c.Location)
			}
			i := slices.IndexFunc(kept, func(earlier *pg.Constraint) bool { return !primary && sameKey(earlier, c) })
			if i < 0 {
				kept = append(kept, c)
			} else if kept[i].Conname == "" {
				kept[i] = proto.CloneOf(kept[i])
				kept[i].Conname = c.Conname
			}
		}
	}
	for _, c := range kept {
		if err := AddKey(ed, table, c); err != nil {
			return err
		}
	}
	return nil
}

func sameKey(a, b *pg.Constraint) bool {
	sameWord := func(x, y *pg.Node) bool { return parse.Word(x) == parse.Word(y) }
	return slices.EqualFunc(a.Keys, b.Keys, sameWord) && slices.EqualFunc(a.Including, b.Including, sameWord) &&
		a.NullsNotDistinct == b.NullsNotDistinct && a.Deferrable == b.Deferrable && a.Initdeferred == b.Initdeferred
}

// AddKey adds a PRIMARY KEY or UNIQUE constraint to a table that is being edited.
func AddKey(ed *edit.Editor, table *catalog.Table, c *pg.Constraint) (err error) {
	if isPrimary(c) && table.PrimaryKey() != nil {
		return pgerr.New(pgerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, table.Name.Name).At(c.Location)
	}
	var index *catalog.Index
	if c.Indexname != "" {
		index, err = adoptIndex(ed, table, c)
	} else {
		index, err = defineKeyIndex(ed, table, c)
	}
	if err != nil {
		return err
	}
	index.Primary, index.Deferrable, index.InitiallyDeferred = isPrimary(c), c.Deferrable || c.Initdeferred, c.Initdeferred
	for _, key := range index.Keys {
		if column := &table.Columns[table.Position(key.Column)]; index.Primary && !column.NotNull {
			name := edit.ChooseName(table.Name.Name, column.Name, "not_null", func(name string) bool { return slices.Contains(catalog.ConstraintNames(table), name) })
			column.NotNull, column.NotNullConstraint = true, catalog.Constraint{OID: ed.Tx.NewOID(), Name: name}
		}
	}
	if index.Constraint = ed.Tx.NewOID(); c.Indexname != "" {
		return nil
	}
	return addIndex(ed, table, index, c.Conname)
}

func defineKeyIndex(ed *edit.Editor, table *catalog.Table, c *pg.Constraint) (*catalog.Index, error) {
	var elements []*pg.Node
	for i, node := range slices.Concat(c.Keys, c.Including) {
		name := parse.Word(node)
		if catalog.ColumnNamed(table.Columns, name) < 0 {
			return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" named in key does not exist`, name).At(c.Location)
		}
		if i < len(c.Keys) && slices.ContainsFunc(c.Keys[:i], func(earlier *pg.Node) bool { return parse.Word(earlier) == name }) {
			kind := map[bool]string{true: "primary key", false: "unique"}[isPrimary(c)]
			return nil, pgerr.New(pgerr.DuplicateColumn, `column "%s" appears twice in %s constraint`, name, kind).At(c.Location)
		}
		elements = append(elements, &pg.Node{Node: &pg.Node_IndexElem{IndexElem: &pg.IndexElem{Name: name}}})
	}
	return defineIndex(ed, table, &pg.IndexStmt{
		AccessMethod: catalog.BTree, Unique: true, NullsNotDistinct: c.NullsNotDistinct, Options: c.Options, TableSpace: c.Indexspace,
		IndexParams: elements[:len(c.Keys)], IndexIncludingParams: elements[len(c.Keys):], Isconstraint: true, Primary: isPrimary(c),
	})
}

// adoptIndex returns the index of USING INDEX for editing, under the constraint's name.
func adoptIndex(ed *edit.Editor, table *catalog.Table, c *pg.Constraint) (*catalog.Index, error) {
	object := ed.Tx.Catalog().ByName(catalog.Name{Schema: table.Name.Schema, Name: c.Indexname})
	index, ok := object.(*catalog.Index)
	switch {
	case object == nil:
		return nil, pgerr.New(pgerr.UndefinedObject, `index "%s" does not exist`, c.Indexname).At(c.Location)
	case !ok:
		return nil, notAnIndex(object)
	case index.Constraint != 0:
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `index "%s" is already associated with a constraint`, c.Indexname).At(c.Location)
	case index.Table != table.OID:
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `index "%s" does not belong to table "%s"`, c.Indexname, table.Name.Name).At(c.Location)
	case isPrimary(c) && index.NullsNotDistinct:
		return nil, pgerr.New(pgerr.InvalidTableDefinition, "primary keys cannot use NULLS NOT DISTINCT indexes")
	}
	if e := unfitForConstraint(index); e != nil {
		return nil, e.WithDetail("Cannot create a primary key or unique constraint using such an index.").At(c.Location)
	}
	if c.Conname != "" && c.Conname != c.Indexname {
		ed.Notify(pgerr.Notice(pgerr.SuccessfulCompletion, `ALTER TABLE / ADD CONSTRAINT USING INDEX will rename index "%s" to "%s"`, c.Indexname, c.Conname))
		if err := Rename(ed, table, index, c.Conname); err != nil {
			return nil, err
		}
	}
	return Replace(table, index.OID), nil
}

func unfitForConstraint(index *catalog.Index) *pgerr.Error {
	unusual := slices.IndexFunc(index.Keys, func(key catalog.IndexKey) bool {
		return key.Descending || key.NullsFirst || !key.ClassDefault || key.Collation != ""
	})
	switch name := index.Name.Name; {
	case !index.Unique:
		return pgerr.New(pgerr.WrongObjectType, `"%s" is not a unique index`, name)
	case index.Where != nil:
		return pgerr.New(pgerr.WrongObjectType, `"%s" is a partial index`, name)
	case !index.IsPlain():
		return pgerr.New(pgerr.WrongObjectType, `index "%s" contains expressions`, name)
	case unusual >= 0:
		return pgerr.New(pgerr.WrongObjectType, `index "%s" column number %d does not have default sorting behavior`, name, unusual+1)
	}
	return nil
}

func notAnIndex(object catalog.Object) *pgerr.Error {
	return pgerr.New(pgerr.WrongObjectType, `"%s" is not an index`, object.Identity().Name.Name)
}
