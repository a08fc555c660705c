// Package alter runs ALTER TABLE and its forms for other relations. Each subcommand is a row of one table.
//
// Invariants:
//   - Subcommands run in turns and not as written, so that each finds what the others give it.
//   - All of them are known to be allowed for the kind of relation before the first runs.
package alter

import (
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/exec/ddl/owners"
	"github.com/pgflat/pgflat/exec/ddl/policies"
	"github.com/pgflat/pgflat/exec/ddl/tables"
	"github.com/pgflat/pgflat/exec/ddl/triggers"
	"github.com/pgflat/pgflat/exec/ddl/tuning"
	"github.com/pgflat/pgflat/exec/ddl/views"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

// turn orders the subcommands of one ALTER TABLE, so that each finds what the others give it.
type turn uint8

const (
	dropTurn turn = iota
	typeTurn
	columnTurn
	notNullTurn
	keyTurn
	constraintTurn
	otherTurn
)

// subcommand is a form of ALTER TABLE.
type subcommand struct {
	name  string // as messages call it
	turn  turn
	kinds []catalog.Kind // the relations that have it
	// run is given the stored relation, which has been claimed, and stores what it changes.
	run func(ed *edit.Editor, relation catalog.Object, cmd *pg.AlterTableCmd) error
}

type runner = func(*edit.Editor, catalog.Object, *pg.AlterTableCmd) error

var (
	onlyTables   = []catalog.Kind{catalog.TableKind}
	storedRows   = []catalog.Kind{catalog.TableKind, catalog.MaterializedKind}
	tablesTypes  = []catalog.Kind{catalog.TableKind, catalog.CompositeKind}
	withOptions  = []catalog.Kind{catalog.TableKind, catalog.MaterializedKind, catalog.ViewKind}
	withPersists = []catalog.Kind{catalog.TableKind, catalog.SequenceKind}
)

var subcommands = map[pg.AlterTableType]subcommand{
	pg.AlterTableType_AT_AddColumn:       {"ADD COLUMN", columnTurn, tablesTypes, tables.AddColumn},
	pg.AlterTableType_AT_DropColumn:      {"DROP COLUMN", dropTurn, tablesTypes, tables.DropColumn},
	pg.AlterTableType_AT_AlterColumnType: {"ALTER COLUMN ... SET DATA TYPE", typeTurn, tablesTypes, nil}, // all at once
	pg.AlterTableType_AT_ColumnDefault: {
		"ALTER COLUMN ... SET DEFAULT", constraintTurn, []catalog.Kind{catalog.TableKind, catalog.ViewKind}, tables.AlterDefault,
	},
	pg.AlterTableType_AT_SetNotNull:     {"ALTER COLUMN ... SET NOT NULL", notNullTurn, onlyTables, onColumn(tables.AlterNotNull)},
	pg.AlterTableType_AT_DropNotNull:    {"ALTER COLUMN ... DROP NOT NULL", dropTurn, onlyTables, onColumn(tables.AlterNotNull)},
	pg.AlterTableType_AT_AddIdentity:    {"ALTER COLUMN ... ADD IDENTITY", constraintTurn, onlyTables, onColumn(tables.AddIdentity)},
	pg.AlterTableType_AT_SetIdentity:    {"ALTER COLUMN ... SET", otherTurn, onlyTables, onColumn(tables.SetIdentity)},
	pg.AlterTableType_AT_DropIdentity:   {"ALTER COLUMN ... DROP IDENTITY", dropTurn, onlyTables, onColumn(tables.DropIdentity)},
	pg.AlterTableType_AT_SetExpression:  {"ALTER COLUMN ... SET EXPRESSION", typeTurn, onlyTables, onColumn(tables.SetExpression)},
	pg.AlterTableType_AT_DropExpression: {"ALTER COLUMN ... DROP EXPRESSION", dropTurn, onlyTables, onColumn(tables.DropExpression)},
	pg.AlterTableType_AT_SetStatistics:  {"ALTER COLUMN ... SET STATISTICS", otherTurn, storedRows, onColumn(tables.TuneColumn)},
	pg.AlterTableType_AT_SetStorage:     {"ALTER COLUMN ... SET STORAGE", otherTurn, storedRows, onColumn(tables.TuneColumn)},
	pg.AlterTableType_AT_SetCompression: {"ALTER COLUMN ... SET COMPRESSION", otherTurn, storedRows, onColumn(tables.TuneColumn)},
	pg.AlterTableType_AT_SetOptions:     {"ALTER COLUMN ... SET", otherTurn, storedRows, onColumn(tables.TuneColumn)},
	pg.AlterTableType_AT_ResetOptions:   {"ALTER COLUMN ... RESET", otherTurn, storedRows, onColumn(tables.TuneColumn)},

	pg.AlterTableType_AT_AddConstraint:      {"ADD CONSTRAINT", constraintTurn, onlyTables, onTable(addConstraint)},
	pg.AlterTableType_AT_AlterConstraint:    {"ALTER CONSTRAINT", otherTurn, onlyTables, onTable(tables.AlterForeignKey)},
	pg.AlterTableType_AT_ValidateConstraint: {"VALIDATE CONSTRAINT", otherTurn, onlyTables, onTable(tables.ValidateConstraint)},
	pg.AlterTableType_AT_DropConstraint:     {"DROP CONSTRAINT", dropTurn, onlyTables, tables.DropConstraint},

	pg.AlterTableType_AT_EnableTrig:        {"ENABLE TRIGGER", otherTurn, onlyTables, switchTriggers(catalog.OnOrigin)},
	pg.AlterTableType_AT_EnableAlwaysTrig:  {"ENABLE ALWAYS TRIGGER", otherTurn, onlyTables, switchTriggers(catalog.OnBoth)},
	pg.AlterTableType_AT_EnableReplicaTrig: {"ENABLE REPLICA TRIGGER", otherTurn, onlyTables, switchTriggers(catalog.OnReplica)},
	pg.AlterTableType_AT_EnableTrigAll:     {"ENABLE TRIGGER ALL", otherTurn, onlyTables, switchAllTriggers(catalog.OnOrigin)},
	pg.AlterTableType_AT_EnableTrigUser:    {"ENABLE TRIGGER USER", otherTurn, onlyTables, switchTriggers(catalog.OnOrigin)},
	pg.AlterTableType_AT_DisableTrig:       {"DISABLE TRIGGER", otherTurn, onlyTables, switchTriggers(catalog.Disabled)},
	pg.AlterTableType_AT_DisableTrigAll:    {"DISABLE TRIGGER ALL", otherTurn, onlyTables, switchAllTriggers(catalog.Disabled)},
	pg.AlterTableType_AT_DisableTrigUser:   {"DISABLE TRIGGER USER", otherTurn, onlyTables, switchTriggers(catalog.Disabled)},

	pg.AlterTableType_AT_SetRelOptions:   {"SET", otherTurn, withOptions, alterOptions},
	pg.AlterTableType_AT_ResetRelOptions: {"RESET", otherTurn, withOptions, alterOptions},
	pg.AlterTableType_AT_SetLogged:       {"SET LOGGED", otherTurn, withPersists, setPersistence},
	pg.AlterTableType_AT_SetUnLogged:     {"SET UNLOGGED", otherTurn, withPersists, setPersistence},
	pg.AlterTableType_AT_ReplicaIdentity: {"REPLICA IDENTITY", otherTurn, storedRows, onTable(setReplicaIdentity)},
	pg.AlterTableType_AT_ChangeOwner:     {"OWNER TO", otherTurn, nil, owners.SetForRelation},
	pg.AlterTableType_AT_SetTableSpace:   {"SET TABLESPACE", otherTurn, storedRows, confirm},
	pg.AlterTableType_AT_SetAccessMethod: {"SET ACCESS METHOD", otherTurn, storedRows, confirm},
	pg.AlterTableType_AT_DropOids:        {"SET WITHOUT OIDS", otherTurn, onlyTables, confirm},
	pg.AlterTableType_AT_DropCluster:     {"SET WITHOUT CLUSTER", otherTurn, storedRows, onTable(setCluster)},
	pg.AlterTableType_AT_ClusterOn:       {"CLUSTER ON", otherTurn, storedRows, onTable(setCluster)},

	pg.AlterTableType_AT_EnableRowSecurity:  {"ENABLE ROW SECURITY", otherTurn, onlyTables, onTable(policies.SwitchRowSecurity)},
	pg.AlterTableType_AT_DisableRowSecurity: {"DISABLE ROW SECURITY", otherTurn, onlyTables, onTable(policies.SwitchRowSecurity)},
	pg.AlterTableType_AT_ForceRowSecurity:   {"FORCE ROW SECURITY", otherTurn, onlyTables, onTable(policies.SwitchRowSecurity)},
	pg.AlterTableType_AT_NoForceRowSecurity: {"NO FORCE ROW SECURITY", otherTurn, onlyTables, onTable(policies.SwitchRowSecurity)},
}

// onTable makes a subcommand of a change to a private table, whose new constraints it then checks.
func onTable(change func(*edit.Editor, *catalog.Table, *pg.AlterTableCmd) error) runner {
	return func(ed *edit.Editor, relation catalog.Object, cmd *pg.AlterTableCmd) error {
		table := tree.Shell(relation.(*catalog.Table))
		if err := change(ed, table, cmd); err != nil {
			return err
		}
		return tables.StoreChecked(ed, table, ed.Table(table.OID))
	}
}

// onColumn is onTable for a change to the column that the subcommand names.
func onColumn(change func(*edit.Editor, *catalog.Table, *catalog.Column, *pg.AlterTableCmd) error) runner {
	return onTable(func(ed *edit.Editor, table *catalog.Table, cmd *pg.AlterTableCmd) error {
		column, err := depend.ColumnOf(table, cmd.Name)
		if err != nil {
			return err
		}
		return change(ed, table, column, cmd)
	})
}

func turnOf(cmd *pg.AlterTableCmd) turn {
	switch {
	case cmd.Subtype == pg.AlterTableType_AT_ColumnDefault && cmd.Def == nil:
		return dropTurn
	case cmd.Subtype == pg.AlterTableType_AT_AddConstraint && (tables.Constraint{Constraint: cmd.Def.GetConstraint()}).IsKey():
		return keyTurn
	}
	return subcommands[cmd.Subtype].turn
}

// Relation runs ALTER TABLE, VIEW, INDEX, SEQUENCE or TYPE with a list of subcommands.
func Relation(ed *edit.Editor, n *pg.AlterTableStmt) error {
	kind := edit.Kinds[n.Objtype]
	if kind == edit.TypeKind {
		kind = catalog.CompositeKind
	}
	relation, err := ed.Find(kind, n.Relation, n.MissingOk)
	if relation == nil {
		return err
	}
	if err := ed.RefuseIfForeign(relation, "alter"); err != nil {
		return err
	}
	if catalog.KindOf(relation) == catalog.IndexKind {
		return indexes.Alter(ed, n)
	}
	var turns [otherTurn + 1][]*pg.AlterTableCmd
	var retyped []*pg.AlterTableCmd
	for _, node := range n.Cmds {
		cmd := node.GetAlterTableCmd()
		switch form, known := subcommands[cmd.Subtype]; {
		case !known:
			return pgerr.Unsupported(ed.Tag + " ... " + strings.ToUpper(capital.ReplaceAllString(strings.TrimPrefix(cmd.Subtype.String(), "AT_"), " $0")))
		case form.kinds != nil && !slices.Contains(form.kinds, catalog.KindOf(relation)):
			return edit.NotFor(pgerr.New(pgerr.WrongObjectType, `ALTER action %s cannot be performed on relation "%s"`, form.name, n.Relation.Relname), relation)
		case form.run == nil:
			retyped = append(retyped, cmd)
		default:
			turns[turnOf(cmd)] = append(turns[turnOf(cmd)], cmd)
		}
	}
	current := func() catalog.Object { return ed.Tx.Catalog().ByOID(relation.Identity().OID) }
	err = ed.Claim(relation)
	for t, cmds := range turns {
		if err == nil && turn(t) == typeTurn && retyped != nil {
			err = tables.AlterTypes(ed, current(), retyped)
		}
		for i := 0; i < len(cmds) && err == nil && current() != nil; i++ {
			err = subcommands[cmds[i].Subtype].run(ed, current(), cmds[i])
		}
	}
	return err
}

var capital = regexp.MustCompile(`\B[A-Z]`)

func addConstraint(ed *edit.Editor, table *catalog.Table, cmd *pg.AlterTableCmd) error {
	return tables.Constrain(ed, table, []tables.Constraint{{Constraint: cmd.Def.GetConstraint()}}, false)
}

// confirm checks a subcommand that can ask only for what holds anyway.
func confirm(ed *edit.Editor, _ catalog.Object, cmd *pg.AlterTableCmd) error {
	switch cmd.Subtype {
	case pg.AlterTableType_AT_SetTableSpace:
		return indexes.CheckTablespace(cmd.Name)
	case pg.AlterTableType_AT_SetAccessMethod:
		return tables.CheckTableMethod(cmd.Name)
	}
	return nil
}

func alterOptions(ed *edit.Editor, relation catalog.Object, cmd *pg.AlterTableCmd) error {
	nodes, resets := cmd.Def.GetList().Items, cmd.Subtype == pg.AlterTableType_AT_ResetRelOptions
	return edit.Modify(ed, relation, func(private catalog.Object) (err error) {
		view, _ := private.(*catalog.View)
		switch table, _ := private.(*catalog.Table); {
		case table != nil && resets:
			table.Options = tuning.WithoutOptions(table.Options, nodes)
		case table != nil:
			table.Options, err = tuning.TableOptions(table.Options, nodes)
		case resets:
			view.Options = tuning.WithoutOptions(view.Options, nodes)
		default:
			err = views.SetOptions(view, nodes)
		}
		return err
	})
}

func setPersistence(ed *edit.Editor, relation catalog.Object, cmd *pg.AlterTableCmd) error {
	id, unlogged := relation.Identity(), cmd.Subtype == pg.AlterTableType_AT_SetUnLogged
	if id.IsTemporary() {
		return pgerr.New(pgerr.InvalidTableDefinition, `cannot change logged status of table "%s" because it is temporary`, id.Name.Name)
	}
	sequences := ed.Bind.Catalog.OwnedSequences(id.OID)
	if sequence, ok := relation.(*catalog.Sequence); ok {
		sequences = []*catalog.Sequence{sequence}
	} else if err := edit.Modify(ed, relation.(*catalog.Table), func(table *catalog.Table) error { return setUnlogged(ed, table, unlogged) }); err != nil {
		return err
	}
	for _, sequence := range sequences {
		if err := edit.Modify(ed, sequence, func(q *catalog.Sequence) error { q.Unlogged = unlogged; return nil }); err != nil {
			return err
		}
	}
	return nil
}

// setUnlogged sees to it that no logged table refers to an unlogged one.
func setUnlogged(ed *edit.Editor, table *catalog.Table, unlogged bool) error {
	const message = `could not change table "%s" to %s because it references %s table "%s"`
	for _, key := range table.ForeignKeys {
		if target := ed.Table(key.Target()); !unlogged && target.Unlogged && target.OID != table.OID {
			return pgerr.New(pgerr.InvalidTableDefinition, message, table.Name.Name, "logged", "unlogged", target.Name.Name)
		}
	}
	for _, reference := range ed.Bind.Catalog.ReferencesTo(table) {
		if from := reference.From; unlogged && !from.Unlogged && from.OID != table.OID {
			return pgerr.New(pgerr.InvalidTableDefinition, message, table.Name.Name, "unlogged", "logged", from.Name.Name)
		}
	}
	table.Unlogged = unlogged
	return nil
}

// setCluster marks the index that the subcommand names, if any, and no other.
func setCluster(ed *edit.Editor, table *catalog.Table, cmd *pg.AlterTableCmd) error {
	found := cmd.Name == ""
	for _, index := range table.Indexes {
		index.Clustered = index.Name.Name == cmd.Name
		found = found || index.Clustered
	}
	if !found {
		return pgerr.New(pgerr.UndefinedObject, `index "%s" for table "%s" does not exist`, cmd.Name, table.Name.Name)
	}
	return nil
}

func setReplicaIdentity(ed *edit.Editor, table *catalog.Table, cmd *pg.AlterTableCmd) error {
	switch letter := cmd.Def.GetReplicaIdentityStmt().IdentityType[0]; letter {
	case 'i':
		return pgerr.Unsupported("REPLICA IDENTITY USING INDEX")
	case 'd':
		table.ReplicaIdentity = 0
	default:
		table.ReplicaIdentity = letter
	}
	return nil
}

// switchTriggers is ENABLE or DISABLE TRIGGER, for one by name or for all that users have made.
func switchTriggers(to catalog.Enabling) runner {
	return onTable(func(_ *edit.Editor, table *catalog.Table, cmd *pg.AlterTableCmd) error {
		return triggers.SetEnabled(table, cmd.Name, to)
	})
}

// switchAllTriggers also switches the table's side of each foreign key, which is a trigger in PostgreSQL.
func switchAllTriggers(to catalog.Enabling) runner {
	return onTable(func(ed *edit.Editor, table *catalog.Table, _ *pg.AlterTableCmd) error {
		keys, side := lists.Map(ed.Bind.Catalog.ReferencesTo(table), func(r catalog.Reference) types.OID { return r.OID }), "a"
		if len(keys) == 0 {
			side = "c"
		}
		keys = append(keys, lists.Map(table.ForeignKeys, func(key catalog.ForeignKey) types.OID { return key.OID })...)
		if len(keys) > 0 && !ed.Bind.User.Superuser {
			return pgerr.New(pgerr.InsufficientPrivilege, `permission denied: "RI_ConstraintTrigger_%s_%d" is a system trigger`, side, keys[0])
		}
		if table.DisabledKeys = nil; to == catalog.Disabled {
			table.DisabledKeys = keys
		}
		return triggers.SetEnabled(table, "", to)
	})
}
