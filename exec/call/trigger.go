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

func (c *Caller) InRoleOfNow(fire func() error) func() error {
	role := c.scope.User().OID
	return func() error {
		if c.scope.User().OID != role {
			defer c.scope.ActAs(role)()
		}
		return fire()
	}
}

func (c *Caller) Program(oid types.OID) (*routine.Program, error) {
	f, err := c.function(oid)
	if err != nil {
		return nil, err
	}
	return c.program(f)
}

func (c *Caller) Fire(oid types.OID, event routine.Event) (result *types.Column, err error) {
	f, err := c.function(oid)
	if err != nil {
		return nil, err
	}
	program, err := c.programFor(use{f, event.Table.OID})
	if err != nil {
		return nil, err
	}
	c.tx.TriggerDepth++
	defer func() { c.tx.TriggerDepth-- }()
	err = c.within(f, func() (err error) {
		result, err = program.Fire(c, event)
		return err
	})
	return result, err
}

// FireTruncate implements edit.Bodies.
func (c *Caller) FireTruncate(tables []*catalog.Table, when catalog.TriggerType) error {
	t := c.runner.Triggers(nil)
	return t.Truncate(tables, when)
}
