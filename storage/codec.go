package storage

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/graph"
)

// newCodec returns the codec of entries and checkpoints. Reflection handles all but what refers to
// the program, the process or a file.
func newCodec(builtins []*expr.Routine, files *fileSet) *graph.Codec {
	c := graph.New(storedKinds...)
	graph.Substitute(c, storeType, typeTable{}.load)
	graph.Substitute(c, storeColumn, storedColumn.load)
	graph.Substitute(c, storeSegment, storedSegment.load)
	graph.Substitute(c, storePart, storedPart.load)
	graph.Substitute(c, storeFile, files.load)
	routines := newRoutineTable(builtins)
	graph.Substitute(c, routines.store, routines.load)
	variables := &variableTable{loaded: map[uint64]expr.VarID{}, stored: map[expr.VarID]uint64{}}
	graph.Substitute(c, variables.store, variables.load)
	return c
}

// storedType is the OID of a built-in type, or the description of another.
type storedType struct {
	Builtin     types.OID
	ArrayOf     *types.Type
	Type, Array *description
}

// description is a types.Type without its behaviour, and without the links between it and its array.
type description types.Type

func describe(t *types.Type) *description {
	d := &description{}
	copyDescription((*types.Type)(d), t)
	return d
}

func copyDescription(to, from *types.Type) {
	for field, value := range reflect.ValueOf(from).Elem().Fields() {
		if field.IsExported() && field.Name != "Array" && field.Name != "Elem" {
			reflect.ValueOf(to).Elem().FieldByIndex(field.Index).Set(value)
		}
	}
}

func storeType(t *types.Type) (storedType, error) {
	switch {
	case types.ByOID(t.OID) == t:
		return storedType{Builtin: t.OID}, nil
	case t.Elem != nil:
		return storedType{ArrayOf: t.Elem}, nil
	case t.Array == nil:
		return storedType{}, pgerr.Unsupported("storing type " + t.SQLName)
	}
	return storedType{Type: describe(t), Array: describe(t.Array)}, nil
}

// typeTable has the definitions that recovery has met of each type. Objects that were stored at
// different times thus share a definition again, which is how a change to it finds them.
type typeTable map[types.OID][]*types.Type

func (table typeTable) load(s storedType) (*types.Type, error) {
	switch {
	case s.ArrayOf != nil:
		return s.ArrayOf.Array, nil
	case s.Type == nil && types.ByOID(s.Builtin) == nil:
		return nil, fmt.Errorf("no built-in type has OID %d", s.Builtin)
	case s.Type == nil:
		return types.ByOID(s.Builtin), nil
	case s.Type.OID == types.Record.OID:
		return s.build(), nil
	}
	for _, known := range slices.Backward(table[s.Type.OID]) {
		if reflect.DeepEqual(describe(known), s.Type) && reflect.DeepEqual(describe(known.Array), s.Array) {
			return known, nil
		}
	}
	t := s.build()
	table[t.OID] = append(table[t.OID], t)
	return t, nil
}

func (s storedType) build() (t *types.Type) {
	switch d := s.Type; {
	case d.Base != nil:
		t = types.NewDomain(d.OID, s.Array.OID, d.Name, d.SQLName, d.Base, d.BaseTypmod)
	case d.Category == types.EnumCategory:
		t = types.NewEnum(d.OID, s.Array.OID, d.Name, d.SQLName, d.Labels)
	case d.OID == types.Record.OID:
		t = types.RecordOf(d.Fields)
	default:
		t = types.NewComposite(d.OID, s.Array.OID, d.Name, d.SQLName, d.Fields)
	}
	copyDescription(t, (*types.Type)(s.Type))
	copyDescription(t.Array, (*types.Type)(s.Array))
	return t
}

type storedColumn struct {
	Type   *types.Type
	Values []byte
}

func storeColumn(c *types.Column) (storedColumn, error) {
	return storedColumn{c.Type, c.AppendStored(nil)}, nil
}

func (s storedColumn) load() (*types.Column, error) { return s.Type.ParseStored(s.Values) }

// storedRoutine is the signature of a built-in routine, whose ID differs between releases, or the
// whole of another.
type storedRoutine struct {
	Builtin string
	Other   *routine
}

type routine expr.Routine

type routineTable map[string]*expr.Routine

func newRoutineTable(builtins []*expr.Routine) routineTable {
	table := make(routineTable, len(builtins))
	for _, r := range slices.Backward(builtins) {
		table[signatureOf(r)] = r
	}
	return table
}

// signatureOf is what files know a built-in routine by. No two may have the same.
func signatureOf(r *expr.Routine) string {
	arguments := make([]types.OID, len(r.Args))
	for i, t := range r.Args {
		arguments[i] = t.OID
	}
	return fmt.Sprintf("%s %s%v%d", r.Name, r.Symbol, arguments, r.Result.OID)
}

func (t routineTable) store(r *expr.Routine) (storedRoutine, error) {
	if r.OID != 0 {
		return storedRoutine{Other: (*routine)(r)}, nil
	}
	signature := signatureOf(r)
	if t[signature] == nil || t[signature].ID != r.ID {
		return storedRoutine{}, fmt.Errorf("the signature %s does not identify a built-in routine", signature)
	}
	return storedRoutine{Builtin: signature}, nil
}

func (t routineTable) load(s storedRoutine) (*expr.Routine, error) {
	if s.Other != nil {
		return (*expr.Routine)(s.Other), nil
	}
	if t[s.Builtin] == nil {
		return nil, fmt.Errorf("no built-in routine has the signature %s", s.Builtin)
	}
	return t[s.Builtin], nil
}

// variableTable translates between the variables of files and those of this process. Objects that
// were stored at different times may share a variable, so it keeps its number on disk for good.
// Only recovery writes to the table.
type variableTable struct {
	loaded  map[uint64]expr.VarID
	stored  map[expr.VarID]uint64
	highest uint64 // of those loaded; new variables are stored above it
}

func (t *variableTable) store(id expr.VarID) (uint64, error) {
	if number, ok := t.stored[id]; ok {
		return number, nil
	}
	return t.highest + uint64(id), nil
}

func (t *variableTable) load(number uint64) (expr.VarID, error) {
	id, ok := t.loaded[number]
	if !ok {
		id = expr.NewVar("", nil, types.NoTypmod).ID
		t.loaded[number], t.stored[id], t.highest = id, number, max(t.highest, number)
	}
	return id, nil
}
