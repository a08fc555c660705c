package ddl

import (
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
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
	run func(s *statement, relation catalog.Object, cmd *pg.AlterTableCmd) error
}

type runner = func(*statement, catalog.Object, *pg.AlterTableCmd) error

var (
	tables       = []catalog.Kind{catalog.TableKind}
	storedRows   = []catalog.Kind{catalog.TableKind, catalog.MaterializedKind}
	tablesTypes  = []catalog.Kind{catalog.TableKind, catalog.CompositeKind}
	withOptions  = []catalog.Kind{catalog.TableKind, catalog.MaterializedKind, catalog.ViewKind}
	withPersists = []catalog.Kind{catalog.TableKind, catalog.SequenceKind}
)

var subcommands = map[pg.AlterTableType]subcommand{
	pg.AlterTableType_AT_AddColumn:       {"ADD COLUMN", columnTurn, tablesTypes, (*statement).addColumn},
	pg.AlterTableType_AT_DropColumn:      {"DROP COLUMN", dropTurn, tablesTypes, (*statement).dropColumn},
	pg.AlterTableType_AT_AlterColumnType: {"ALTER COLUMN ... SET DATA TYPE", typeTurn, tablesTypes, nil}, // all at once
	pg.AlterTableType_AT_ColumnDefault: {
		"ALTER COLUMN ... SET DEFAULT", constraintTurn, []catalog.Kind{catalog.TableKind, catalog.ViewKind}, (*statement).alterDefault,
	},
	pg.AlterTableType_AT_SetNotNull:     {"ALTER COLUMN ... SET NOT NULL", notNullTurn, tables, onColumn((*statement).alterNotNull)},
	pg.AlterTableType_AT_DropNotNull:    {"ALTER COLUMN ... DROP NOT NULL", dropTurn, tables, onColumn((*statement).alterNotNull)},
	pg.AlterTableType_AT_AddIdentity:    {"ALTER COLUMN ... ADD IDENTITY", constraintTurn, tables, onColumn((*statement).addIdentity)},
	pg.AlterTableType_AT_SetIdentity:    {"ALTER COLUMN ... SET", otherTurn, tables, onColumn((*statement).setIdentity)},
	pg.AlterTableType_AT_DropIdentity:   {"ALTER COLUMN ... DROP IDENTITY", dropTurn, tables, onColumn((*statement).dropIdentity)},
	pg.AlterTableType_AT_SetExpression:  {"ALTER COLUMN ... SET EXPRESSION", typeTurn, tables, onColumn((*statement).setExpression)},
	pg.AlterTableType_AT_DropExpression: {"ALTER COLUMN ... DROP EXPRESSION", dropTurn, tables, onColumn((*statement).dropExpression)},
	pg.AlterTableType_AT_SetStatistics:  {"ALTER COLUMN ... SET STATISTICS", otherTurn, storedRows, onColumn((*statement).tuneColumn)},
	pg.AlterTableType_AT_SetStorage:     {"ALTER COLUMN ... SET STORAGE", otherTurn, storedRows, onColumn((*statement).tuneColumn)},
	pg.AlterTableType_AT_SetCompression: {"ALTER COLUMN ... SET COMPRESSION", otherTurn, storedRows, onColumn((*statement).tuneColumn)},
	pg.AlterTableType_AT_SetOptions:     {"ALTER COLUMN ... SET", otherTurn, storedRows, onColumn((*statement).tuneColumn)},
	pg.AlterTableType_AT_ResetOptions:   {"ALTER COLUMN ... RESET", otherTurn, storedRows, onColumn((*statement).tuneColumn)},

	pg.AlterTableType_AT_AddConstraint:      {"ADD CONSTRAINT", constraintTurn, tables, onTable((*statement).addConstraint)},
	pg.AlterTableType_AT_AlterConstraint:    {"ALTER CONSTRAINT", otherTurn, tables, onTable((*statement).alterForeignKey)},
	pg.AlterTableType_AT_ValidateConstraint: {"VALIDATE CONSTRAINT", otherTurn, tables, onTable((*statement).validateConstraint)},
	pg.AlterTableType_AT_DropConstraint:     {"DROP CONSTRAINT", dropTurn, tables, (*statement).dropConstraint},

	pg.AlterTableType_AT_EnableTrig:        {"ENABLE TRIGGER", otherTurn, tables, switchTriggers(catalog.OnOrigin)},
	pg.AlterTableType_AT_EnableAlwaysTrig:  {"ENABLE ALWAYS TRIGGER", otherTurn, tables, switchTriggers(catalog.OnBoth)},
	pg.AlterTableType_AT_EnableReplicaTrig: {"ENABLE REPLICA TRIGGER", otherTurn, tables, switchTriggers(catalog.OnReplica)},
	pg.AlterTableType_AT_EnableTrigAll:     {"ENABLE TRIGGER ALL", otherTurn, tables, switchAllTriggers(catalog.OnOrigin)},
	pg.AlterTableType_AT_EnableTrigUser:    {"ENABLE TRIGGER USER", otherTurn, tables, switchTriggers(catalog.OnOrigin)},
	pg.AlterTableType_AT_DisableTrig:       {"DISABLE TRIGGER", otherTurn, tables, switchTriggers(catalog.Disabled)},
	pg.AlterTableType_AT_DisableTrigAll:    {"DISABLE TRIGGER ALL", otherTurn, tables, switchAllTriggers(catalog.Disabled)},
	pg.AlterTableType_AT_DisableTrigUser:   {"DISABLE TRIGGER USER", otherTurn, tables, switchTriggers(catalog.Disabled)},

	pg.AlterTableType_AT_SetRelOptions:   {"SET", otherTurn, withOptions, (*statement).alterOptions},
	pg.AlterTableType_AT_ResetRelOptions: {"RESET", otherTurn, withOptions, (*statement).alterOptions},
	pg.AlterTableType_AT_SetLogged:       {"SET LOGGED", otherTurn, withPersists, (*statement).setPersistence},
	pg.AlterTableType_AT_SetUnLogged:     {"SET UNLOGGED", otherTurn, withPersists, (*statement).setPersistence},
	pg.AlterTableType_AT_ReplicaIdentity: {"REPLICA IDENTITY", otherTurn, storedRows, onTable((*statement).setReplicaIdentity)},
	pg.AlterTableType_AT_ChangeOwner:     {"OWNER TO", otherTurn, nil, (*statement).setRelationOwner},
	pg.AlterTableType_AT_SetTableSpace:   {"SET TABLESPACE", otherTurn, storedRows, (*statement).confirm},
	pg.AlterTableType_AT_SetAccessMethod: {"SET ACCESS METHOD", otherTurn, storedRows, (*statement).confirm},
	pg.AlterTableType_AT_DropOids:        {"SET WITHOUT OIDS", otherTurn, tables, (*statement).confirm},
	pg.AlterTableType_AT_DropCluster:     {"SET WITHOUT CLUSTER", otherTurn, storedRows, onTable((*statement).setCluster)},
	pg.AlterTableType_AT_ClusterOn:       {"CLUSTER ON", otherTurn, storedRows, onTable((*statement).setCluster)},

	pg.AlterTableType_AT_EnableRowSecurity:  {"ENABLE ROW SECURITY", otherTurn, tables, onTable((*statement).switchRowSecurity)},
	pg.AlterTableType_AT_DisableRowSecurity: {"DISABLE ROW SECURITY", otherTurn, tables, onTable((*statement).switchRowSecurity)},
	pg.AlterTableType_AT_ForceRowSecurity:   {"FORCE ROW SECURITY", otherTurn, tables, onTable((*statement).switchRowSecurity)},
	pg.AlterTableType_AT_NoForceRowSecurity: {"NO FORCE ROW SECURITY", otherTurn, tables, onTable((*statement).switchRowSecurity)},
}

// onTable makes a subcommand of a change to a private table, whose new constraints it then checks.
func onTable(change func(*statement, *catalog.Table, *pg.AlterTableCmd) error) runner {
	return func(s *statement, relation catalog.Object, cmd *pg.AlterTableCmd) error {
		table := tree.Clone(relation.(*catalog.Table))
		if err := change(s, table, cmd); err != nil {
			return err
		}
		return s.storeChecked(table, s.table(table.OID))
	}
}

// onColumn is onTable for a change to the column that the subcommand names.
func onColumn(change func(*statement, *catalog.Table, *catalog.Column, *pg.AlterTableCmd) error) runner {
	return onTable(func(s *statement, table *catalog.Table, cmd *pg.AlterTableCmd) error {
		column, err := columnOf(table, cmd.Name)
		if err != nil {
			return err
		}
		return change(s, table, column, cmd)
	})
}

func turnOf(cmd *pg.AlterTableCmd) turn {
	switch {
	case cmd.Subtype == pg.AlterTableType_AT_ColumnDefault && cmd.Def == nil:
		return dropTurn
	case cmd.Subtype == pg.AlterTableType_AT_AddConstraint && (constraint{Constraint: cmd.Def.GetConstraint()}).isKey():
		return keyTurn
	}
	return subcommands[cmd.Subtype].turn
}

func (s *statement) alterRelation(n *pg.AlterTableStmt) error {
	kind := kinds[n.Objtype]
	if kind == typeKind {
		kind = catalog.CompositeKind
	}
	relation, err := s.find(kind, n.Relation, n.MissingOk)
	if relation == nil {
		return err
	}
	if err := s.refuseIfForeign(relation, "alter"); err != nil {
		return err
	}
	if catalog.KindOf(relation) == catalog.IndexKind {
		return s.alterIndex(n)
	}
	var turns [otherTurn + 1][]*pg.AlterTableCmd
	var retyped []*pg.AlterTableCmd
	for _, node := range n.Cmds {
		cmd := node.GetAlterTableCmd()
		switch form, known := subcommands[cmd.Subtype]; {
		case !known:
			return pgerr.Unsupported(s.tag + " ... " + strings.ToUpper(capital.ReplaceAllString(strings.TrimPrefix(cmd.Subtype.String(), "AT_"), " $0")))
		case form.kinds != nil && !slices.Contains(form.kinds, catalog.KindOf(relation)):
			return notFor(pgerr.New(pgerr.WrongObjectType, `ALTER action %s cannot be performed on relation "%s"`, form.name, n.Relation.Relname), relation)
		case form.run == nil:
			retyped = append(retyped, cmd)
		default:
			turns[turnOf(cmd)] = append(turns[turnOf(cmd)], cmd)
		}
	}
	current := func() catalog.Object { return s.Tx.Catalog().ByOID(relation.Identity().OID) }
	err = s.claim(relation)
	for t, cmds := range turns {
		if err == nil && turn(t) == typeTurn && retyped != nil {
			err = s.alterTypes(current(), retyped)
		}
		for i := 0; i < len(cmds) && err == nil && current() != nil; i++ {
			err = subcommands[cmds[i].Subtype].run(s, current(), cmds[i])
		}
	}
	return err
}

var capital = regexp.MustCompile(`\B[A-Z]`)

func (s *statement) addConstraint(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	return s.constrain(table, []constraint{{Constraint: cmd.Def.GetConstraint()}}, false)
}

// confirm checks a subcommand that can ask only for what holds anyway.
func (s *statement) confirm(_ catalog.Object, cmd *pg.AlterTableCmd) error {
	switch cmd.Subtype {
	case pg.AlterTableType_AT_SetTableSpace:
		return checkIndexTablespace(cmd.Name)
	case pg.AlterTableType_AT_SetAccessMethod:
		return checkTableMethod(cmd.Name)
	}
	return nil
}

func (s *statement) alterOptions(relation catalog.Object, cmd *pg.AlterTableCmd) error {
	nodes, resets := cmd.Def.GetList().Items, cmd.Subtype == pg.AlterTableType_AT_ResetRelOptions
	return modify(s, relation, func(private catalog.Object) (err error) {
		view, _ := private.(*catalog.View)
		switch table, _ := private.(*catalog.Table); {
		case table != nil && resets:
			table.Options = withoutOptions(table.Options, nodes)
		case table != nil:
			table.Options, err = tableOptions(table.Options, nodes)
		case resets:
			view.Options = withoutOptions(view.Options, nodes)
		default:
			err = setViewOptions(view, nodes)
		}
		return err
	})
}

func (s *statement) setPersistence(relation catalog.Object, cmd *pg.AlterTableCmd) error {
	id, unlogged := relation.Identity(), cmd.Subtype == pg.AlterTableType_AT_SetUnLogged
	if id.IsTemporary() {
		return pgerr.New(pgerr.InvalidTableDefinition, `cannot change logged status of table "%s" because it is temporary`, id.Name.Name)
	}
	sequences := s.Bind.Catalog.OwnedSequences(id.OID)
	if sequence, ok := relation.(*catalog.Sequence); ok {
		sequences = []*catalog.Sequence{sequence}
	} else if err := modify(s, relation.(*catalog.Table), func(table *catalog.Table) error { return s.setUnlogged(table, unlogged) }); err != nil {
		return err
	}
	for _, sequence := range sequences {
		if err := modify(s, sequence, func(q *catalog.Sequence) error { q.Unlogged = unlogged; return nil }); err != nil {
			return err
		}
	}
	return nil
}

// setUnlogged sees to it that no logged table refers to an unlogged one.
func (s *statement) setUnlogged(table *catalog.Table, unlogged bool) error {
	const message = `could not change table "%s" to %s because it references %s table "%s"`
	for _, key := range table.ForeignKeys {
		if target := s.table(key.Target()); !unlogged && target.Unlogged && target.OID != table.OID {
			return pgerr.New(pgerr.InvalidTableDefinition, message, table.Name.Name, "logged", "unlogged", target.Name.Name)
		}
	}
	for _, reference := range s.Bind.Catalog.ReferencesTo(table) {
		if from := reference.From; unlogged && !from.Unlogged && from.OID != table.OID {
			return pgerr.New(pgerr.InvalidTableDefinition, message, table.Name.Name, "unlogged", "logged", from.Name.Name)
		}
	}
	table.Unlogged = unlogged
	return nil
}

// setCluster marks the index that the subcommand names, if any, and no other.
func (s *statement) setCluster(table *catalog.Table, cmd *pg.AlterTableCmd) error {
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

func (s *statement) setReplicaIdentity(table *catalog.Table, cmd *pg.AlterTableCmd) error {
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
