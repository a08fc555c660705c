package exec

import (
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/exec/trigger"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// triggers returns what fires the triggers of a statement. b is nil for one without a query.
func (s *Session) triggers(b *binding) trigger.Statement {
	t := trigger.Statement{Session: host{s}, Cache: &s.calls.triggers}
	if b != nil {
		t.Query, t.BoundTo, t.Assigned = b.query, b.catalog, b.assigned
	}
	return t
}

// FireTruncate implements ddl.Bodies.
func (h host) FireTruncate(tables []*catalog.Table, when catalog.TriggerType) error {
	t := h.s.triggers(nil)
	return t.Truncate(tables, when)
}

// The methods that follow make host a trigger.Session.

func (h host) IsReplica() bool { return h.s.settings.Current().ReplicationRole == "replica" }

func (h host) InRoleOfNow(fire func() error) func() error {
	role := h.s.user().OID
	return func() error {
		if h.s.user().OID != role {
			defer h.s.actAs(role)()
		}
		return fire()
	}
}

func (h host) Program(oid types.OID) (*routine.Program, error) {
	f, err := h.s.function(oid)
	if err != nil {
		return nil, err
	}
	return h.s.program(f)
}

func (h host) Fire(oid types.OID, event routine.Event) (result *types.Column, err error) {
	f, err := h.s.function(oid)
	if err != nil {
		return nil, err
	}
	h.s.calls.triggerDepth++
	defer func() { h.s.calls.triggerDepth-- }()
	err = h.s.within(f, func(program *routine.Program) (err error) {
		result, err = program.Fire(h, event)
		return err
	})
	return result, err
}
