package foreign

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// definition is a foreign key as the catalog has it now.
type definition struct {
	*catalog.ForeignKey
	referencing, referenced side
	texts                   map[purpose]string
}

// A purpose is all that the text of a query depends on, besides the constraint.
type purpose struct {
	keysOf, table *side
	cause         cause // stored, for a search
	oneKey        bool
}

// constraint is a definition at work in a session.
type constraint struct {
	Session
	*definition
}

func resolve(now *catalog.Catalog, from *catalog.Table, key *catalog.ForeignKey) *definition {
	to := now.ByOID(key.Target()).(*catalog.Table)
	c := &definition{ForeignKey: key, texts: map[purpose]string{},
		referencing: newSide(from, lists.Map(key.Columns, from.Position)), referenced: newSide(to, referencedPositions(to, key)),
	}
	for i, column := range c.referencing.columns {
		c.referencing.casts[i], _ = coercion(column.Type, c.referenced.columns[i].Type)
	}
	return c
}

// fire does what the constraint says, unless it has been dropped since.
func (set *keySet) fire(session Session) error {
	if err := session.Use(set.From.OID, set.Target()); err != nil { // the queries know them by name
		return err
	}
	c := constraint{session, cacheOf(session).definitionOf(set.Reference)}
	if c.definition == nil {
		return nil
	}
	if set.partlyNull {
		if err := c.checkMatchFull(); err != nil || set.keys == nil {
			return err
		}
	}
	if set.cause == stored {
		return c.checkStored(set.keys)
	}
	switch action := set.action(); action {
	case catalog.NoAction:
		return c.checkRemoved(set.keys)
	case catalog.Restrict:
		return c.restrict(set.keys)
	default:
		if err := c.act(set, action); err != nil || action != catalog.SetDefault {
			return err
		}
		return c.checkRemoved(set.keys) // which may be the default, and so leave a row unchanged
	}
}

func (c constraint) checkStored(keys []*types.Column) error {
	keys, err := c.distinct(keys)
	if err != nil {
		return err
	}
	// Like any read, this does not find a row that the transaction's snapshot lacks.
	orphan, err := c.firstOrphan(keyList{&c.referencing, keys}, false)
	if orphan == nil {
		return err
	}
	return c.notPresent(orphan)
}

func (c constraint) checkRemoved(keys []*types.Column) error {
	orphan, err := c.firstOrphan(keyList{&c.referenced, keys}, true)
	if orphan == nil {
		return err
	}
	return c.fault(pgerr.ForeignKeyViolation, `update or delete on table "%s" violates foreign key constraint "%s" on table "%s"`,
		c.referenced.Name.Name, c.Name, c.referencing.Name.Name).
		WithDetail(`%s is still referenced from table "%s".`, c.describe(c.referenced, orphan), c.referencing.Name.Name)
}

func (c constraint) restrict(keys []*types.Column) error {
	key, err := c.firstReferenced(keyList{&c.referenced, keys})
	if key == nil {
		return err
	}
	return c.fault(pgerr.RestrictViolation, `update or delete on table "%s" violates RESTRICT setting of foreign key constraint "%s" on table "%s"`,
		c.referenced.Name.Name, c.Name, c.referencing.Name.Name).
		WithDetail(`%s is referenced from table "%s".`, c.describe(c.referenced, key), c.referencing.Name.Name)
}

// firstOrphan returns the first key that is referred to in vain, or nil. It locks the rows that the
// others refer to.
func (c constraint) firstOrphan(keys keyList, newest bool) ([]*types.Column, error) {
	missing, err := c.filter(keys, &c.referenced, newest, false)
	if err != nil {
		return nil, err
	}
	return c.firstReferenced(missing)
}

func (c constraint) firstReferenced(keys keyList) ([]*types.Column, error) {
	if keys.len() == 0 {
		return nil, nil
	}
	found, err := c.filter(keys, &c.referencing, true, true)
	if err != nil || found.len() == 0 {
		return nil, err
	}
	return found.slice(0, 1).values, nil
}

// filter returns the keys that a table has or, unless present, lacks. It locks the rows with them.
func (c constraint) filter(keys keyList, in *side, newest, present bool) (keyList, error) {
	found := make([]bool, keys.len())
	for first, part := range keys.parts() {
		part = part.numbered()
		q := c.query(part, in, stored, func() string { return part.search(in) })
		q.Newest = newest
		err := c.Run(q, func(batch *types.Batch) {
			numbers := types.Values[int32](batch.Columns[0])
			for _, i := range batch.Rows {
				found[first+int(numbers[i])] = true
			}
		})
		if err != nil {
			return keyList{}, err
		}
	}
	var kept types.Selection
	for k := range found {
		if found[k] == present {
			kept = append(kept, int32(k))
		}
	}
	if len(kept) == 0 {
		return keyList{}, nil
	}
	return keyList{keys.of, appendRows(nil, keys.values, kept)}, nil
}

func (c constraint) distinct(keys []*types.Column) ([]*types.Column, error) {
	n := keys[0].Len()
	if n == 1 {
		return keys, nil
	}
	set := keyset.New(c.Env(), lists.Map(keys, func(column *types.Column) *types.Type { return column.Type }))
	defer set.Clear()
	var distinct []*types.Column
	for lo := 0; lo < n; lo += types.BatchSize {
		batch := keyList{values: keys}.slice(lo, min(lo+types.BatchSize, n))
		_, added, err := set.Add(batch.values, types.FirstRows(batch.len()))
		if err != nil {
			return nil, err
		}
		distinct = appendRows(distinct, batch.values, added)
	}
	return distinct, nil
}

// query returns a query on a table with some keys. It writes each text once.
func (d *definition) query(keys keyList, table *side, why cause, write func() string) Query {
	p := purpose{keys.of, table, why, keys.len() == 1}
	if d.texts[p] == "" {
		d.texts[p] = write()
	}
	return Query{Text: d.texts[p], Params: keys.params(), Role: table.Owner, Newest: true}
}

// act deletes or changes the rows that refer to keys which have gone.
func (c constraint) act(set *keySet, action catalog.Action) error {
	keys := keyList{&c.referenced, set.keys}
	if action == catalog.Cascade {
		keys.values = slices.Concat(set.keys, set.replacements)
	}
	for _, part := range keys.parts() {
		q := c.query(part, &c.referencing, set.cause, func() string {
			if action == catalog.Cascade && set.cause == deleted {
				return part.delete(&c.referencing)
			}
			return part.update(&c.referencing, c.assignments(part, action, set.cause))
		})
		if err := c.Run(q, nil); err != nil {
			return err
		}
	}
	return nil
}

func (c constraint) assignments(keys keyList, action catalog.Action, why cause) (assignments []string) {
	for i, column := range c.referencing.columns {
		value := "NULL"
		switch {
		case why == deleted && c.SetOnDelete != nil && !slices.Contains(c.SetOnDelete, column.Number):
			continue
		case action == catalog.Cascade:
			value = keys.value(len(c.Columns) + i)
		case action == catalog.SetDefault:
			value = "DEFAULT"
		}
		assignments = append(assignments, ident.Quote(column.Name)+" = "+value)
	}
	return assignments
}

// Validate fails if a stored row breaks a foreign key of its table. Others cannot write to either table.
func Validate(session Session, from *catalog.Table, key *catalog.ForeignKey) error {
	c := constraint{session, resolve(session.Catalog(), from, key)}
	if key.MatchFull && len(key.Columns) > 1 {
		if err := c.checkMatchFull(); err != nil {
			return err
		}
	}
	orphan, err := c.firstRow(orphans(c.referencing, c.referenced))
	if orphan == nil {
		return err
	}
	return c.notPresent(orphan)
}

func (c constraint) checkMatchFull() error {
	row, err := c.firstRow(partlyNull(c.referencing))
	if row == nil {
		return err
	}
	return c.badRow().WithDetail("MATCH FULL does not allow mixing of null and nonnull key values.")
}

func (c constraint) firstRow(text string) (row []*types.Column, err error) {
	err = c.Run(Query{Text: text + " LIMIT 1", Role: acl.Bootstrap, Newest: true}, func(batch *types.Batch) { row = appendRows(nil, batch.Columns, batch.Rows) })
	return row, err
}

func (c constraint) notPresent(key []*types.Column) error {
	return c.badRow().WithDetail(`%s is not present in table "%s".`, c.describe(c.referencing, key), c.referenced.Name.Name)
}

func (c constraint) badRow() *pgerr.Error {
	return c.fault(pgerr.ForeignKeyViolation, `insert or update on table "%s" violates foreign key constraint "%s"`, c.referencing.Name.Name, c.Name)
}

func (c constraint) fault(code pgerr.Code, format string, args ...any) *pgerr.Error {
	e := pgerr.New(code, format, args...)
	e.Schema, e.Table, e.Constraint = c.referencing.Name.Schema, c.referencing.Name.Name, c.Name
	return e
}

func (c constraint) describe(of side, key []*types.Column) string {
	if !of.Discloses(c.Env().Session.User(), lists.Map(of.columns, func(column *catalog.Column) int16 { return column.Number })...) {
		return "Key"
	}
	names := lists.Map(of.columns, func(column *catalog.Column) string { return column.Name })
	values := lists.Map(key, func(column *types.Column) string { return string(column.FormatText(c.Env().Context, nil, 0)) })
	return "Key (" + strings.Join(names, ", ") + ")=(" + strings.Join(values, ", ") + ")"
}
