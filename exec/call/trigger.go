package call

import (
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// The methods in this file make Caller a trigger.Session.

func (c *Caller) Catalog() *catalog.Catalog { return c.tx.Catalog() }

func (c *Caller) BindEnv() bind.Env { return c.scope.BindEnv() }

func (c *Caller) IsReplica() bool { return c.tx.Settings().ReplicationRole == "replica" }

func (c *Caller) Role() types.OID { return c.scope.User().OID }

func (c *Caller) ActAs(role types.OID) (restore func()) { return c.scope.ActAs(role) }

func (c *Caller) Program(oid types.OID) (*routine.Program, error) {
	f, err := c.function(oid)
	if err != nil {
		return nil, err
	}
	return c.program(f)
}

// firing is the call of a trigger function.
type firing struct {
	program *routine.Program
	event   routine.Event
	result  *types.Column
	run     func() error
}

func (c *Caller) Fire(oid types.OID, event routine.Event) (*types.Column, error) {
	f, err := c.function(oid)
	if err != nil {
		return nil, err
	}
	program, err := c.programFor(use{f, event.Table.OID})
	if err != nil {
		return nil, err
	}
	call := c.idleFiring()
	call.program, call.event = program, event
	c.tx.TriggerDepth++
	defer func() { c.tx.TriggerDepth, c.firing = c.tx.TriggerDepth-1, call }()
	err = c.within(f, call.run)
	return call.result, err
}

// idleFiring takes the firing that ended last, or makes one.
func (c *Caller) idleFiring() (call *firing) {
	if call, c.firing = c.firing, nil; call == nil {
		call = new(firing)
		call.run = func() (err error) {
			call.result, err = call.program.Fire(c, &call.event)
			return err
		}
	}
	return call
}

// FireTruncate implements edit.Bodies.
func (c *Caller) FireTruncate(tables []*catalog.Table, when catalog.TriggerType) error {
	t := c.runner.Triggers(nil)
	return t.Truncate(tables, when)
}
