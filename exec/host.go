package exec

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

// host is a session as the packages below see it: a routine.Host, a trigger.Session, a sequence.Session
// and ddl.Bodies.
type host struct{ s *Session }

func (h host) Env() *functions.Env       { return &h.s.env }
func (h host) Tx() *storage.Tx           { return h.s.tx.Tx }
func (h host) Catalog() *catalog.Catalog { return h.s.tx.Catalog() }
func (h host) User() *acl.User           { return h.s.user() }
func (h host) BindEnv() bind.Env         { return h.s.bindEnv() }

func (h host) RefuseIfReadOnly(statement string) error { return h.s.refuseIfReadOnly(statement) }

func (h host) Prepare(node *pg.Node) routine.Statement { return &nested{s: h.s, node: node} }

// typeName is the type in a declaration, under one catalog.
type typeName struct {
	catalog *catalog.Catalog
	name    *pg.TypeName
}

func (h host) Type(name *pg.TypeName) (types.Field, error) {
	return h.s.calls.typeNames.Get(typeName{h.s.tx.Catalog(), name}, func() (field types.Field, err error) {
		field.Type, field.Typmod, err = bind.New(h.s.bindEnv(), nil).Type(name)
		return field, err
	})
}

// conversion is a change of type, under one catalog.
type conversion struct {
	catalog  *catalog.Catalog
	from, to *types.Type
	typmod   types.Typmod
}

func (h host) Convert(values *types.Column, to types.Field) (*types.Column, error) {
	if values.Type.Is(to.Type) && to.Typmod == types.NoTypmod && to.Type.Base == nil {
		return values, nil
	}
	key := conversion{h.s.tx.Catalog(), values.Type, to.Type, to.Typmod}
	convert, err := h.s.calls.conversions.Get(key, func() (*eval.Formula, error) {
		input := expr.New(expr.Param, values.Type)
		e, err := bind.New(h.s.bindEnv(), nil).Conversion(input, to)
		if err != nil {
			return nil, err
		}
		return eval.NewFormula(&h.s.env, e), nil
	})
	converted := to.Type.NewColumn(values.Len())
	for lo := 0; err == nil && lo < values.Len(); lo += types.BatchSize {
		hi := min(lo+types.BatchSize, values.Len())
		err = convert.Apply([]*types.Column{values.Slice(lo, hi)}, types.FirstRows(hi-lo), func(result *types.Column) {
			converted.AppendRange(result, 0, hi-lo)
		})
	}
	return converted, err
}

func (h host) Try(run func() error) error {
	s := h.s
	mark, frame := len(s.tx.savepoints), s.calls.frame
	s.tx.savepoints = append(s.tx.savepoints, s.savepoint(""))
	s.calls.mayCommit = false
	err := run()
	if err != nil {
		s.rollbackTo(mark)
	}
	s.tx.savepoints, s.calls.frame = slices.Delete(s.tx.savepoints, mark, len(s.tx.savepoints)), frame
	return err
}

func (h host) EndTransaction(commit, chain bool) error {
	s := h.s
	if !s.calls.mayCommit {
		return pgerr.New(pgerr.InvalidTransactionTermination, "invalid transaction termination")
	}
	modes := s.settings.Current().Transaction
	if !commit {
		s.rollback()
	} else if err := s.commit(); err != nil {
		return err
	}
	if s.begin(); chain {
		s.settings.SetModes(modes)
	}
	return nil
}

func (h host) CursorName() string {
	for {
		h.s.calls.unnamedCursors++
		if name := fmt.Sprintf("<unnamed portal %d>", h.s.calls.unnamedCursors); h.s.portals.byName[name] == nil {
			return name
		}
	}
}

// TriggerDepth implements functions.Routines.
func (h host) TriggerDepth() int32 { return h.s.calls.triggerDepth }
