package call

import (
	"strconv"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// The methods in this file make Caller a routine.Host.

func (c *Caller) Env() *functions.Env { return c.env }

func (c *Caller) Prepare(node *pg.Node) routine.Statement { return &nested{caller: c, node: node} }

func (c *Caller) Try(run func() error) error { return c.tx.Try(run) }

func (c *Caller) EndTransaction(commit, chain bool) error { return c.tx.Restart(commit, chain) }

// typeName is the type in a declaration, under one catalog.
type typeName struct {
	catalog catalog.Serial
	name    *pg.TypeName
}

func (c *Caller) Type(name *pg.TypeName) (types.Field, error) {
	return c.typeNames.Get(typeName{c.tx.Catalog().Serial(), name}, func() (field types.Field, err error) {
		field.Type, field.Typmod, err = bind.New(c.scope.BindEnv(), nil).Type(name)
		return field, err
	})
}

// conversion is a change of type, under one catalog.
type conversion struct {
	catalog  catalog.Serial
	from, to *types.Type
	typmod   types.Typmod
}

func (c *Caller) Conversion(from *types.Type, to types.Field) (*eval.Formula, error) {
	return c.conversions.Get(conversion{c.tx.Catalog().Serial(), from, to.Type, to.Typmod}, func() (*eval.Formula, error) {
		e, err := bind.New(c.scope.BindEnv(), nil).Conversion(expr.New(expr.Param, from), to)
		if err != nil {
			return nil, err
		}
		return eval.NewFormula(c.env, e), nil
	})
}

// circumstances is what the meaning of an expression depends on.
type circumstances struct {
	catalog  catalog.Serial
	user     *acl.User
	settings *settings.Values
	start    time.Time // of the client's statement
}

func (c *Caller) Epoch() int {
	if now := (circumstances{c.tx.Catalog().Serial(), c.scope.User(), c.tx.Settings(), c.env.StatementStart}); now != c.seen {
		c.seen, c.epoch = now, c.epoch+1
	}
	return c.epoch
}

func (c *Caller) Statements() int { return c.statements }

func (c *Caller) OutlivesTransaction() bool { return c.tx.Frame.InCommand }

func (c *Caller) CursorName() string {
	for {
		c.unnamedCursors++
		if name := "<unnamed portal " + strconv.Itoa(c.unnamedCursors) + ">"; c.portals.Get(name) == nil {
			return name
		}
	}
}

func (c *Caller) Fetch(stmt *pg.FetchStmt) (types.Row, int64, error) {
	defer c.tx.Frame.Atomically()()
	row, count, err := c.portals.FetchRow(stmt, c.Commands)
	for i := 0; c.tx.Frame.InCommand && i < len(row.Columns); i++ {
		row.Columns[i].Own(row.Index)
	}
	return row, count, err
}

func (c *Caller) Close(cursor string) error {
	_, err := c.portals.CloseCursor(&pg.ClosePortalStmt{Portalname: cursor})
	return err
}
