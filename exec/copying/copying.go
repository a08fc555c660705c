// Package copying runs COPY between a client and a table or query. exec/copyformat reads and writes
// the data; a load is an ordinary INSERT whose input is that stream.
//
// Invariants:
//   - The client is asked for data only after the statement is bound, allowed and planned.
//   - No file or program of the server is ever opened.
package copying

import (
	"io"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/copyformat"
	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/query"
	"github.com/pgflat/pgflat/exec/scope"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/pgcatalog"
)

// Client is the other end of a COPY.
type Client interface {
	CopyIn(columns int, binary bool) io.Reader
	CopyOut(columns int, binary bool)
	CopyData(row []byte) error
	CopyDone()
}

// Copier runs the COPY statements of one session.
type Copier struct {
	client  Client
	backend *backend.Backend
	tx      *transaction.Transaction
	scope   *scope.Scope
	runner  *query.Runner
	env     *functions.Env
}

// New returns a session's copier.
func New(client Client, b *backend.Backend, tx *transaction.Transaction, s *scope.Scope, runner *query.Runner, env *functions.Env) *Copier {
	return &Copier{client, b, tx, s, runner, env}
}

// Run runs COPY.
func (c *Copier) Run(stmt *pg.CopyStmt) (tag string, err error) {
	if stmt.Filename != "" || stmt.IsProgram {
		return "", c.refuseServerCopy(stmt).WithHint(`Use STDIN or STDOUT. psql's \copy does so for a file on the client.`)
	}
	run := c.copyTo
	if stmt.IsFrom {
		run = c.copyFrom
	}
	count, err := run(stmt)
	return portal.WithCount("COPY", count), err
}

// refuseServerCopy answers as PostgreSQL does wherever that refuses too.
func (c *Copier) refuseServerCopy(stmt *pg.CopyStmt) *pgerr.Error {
	action := "to a file"
	switch {
	case c.scope.User().Superuser:
		return pgerr.Unsupported("COPY with a file or program on the server")
	case stmt.IsProgram:
		action = "to or from an external program"
	case stmt.IsFrom:
		action = "from a file"
	}
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to COPY %s", action)
}

func (c *Copier) copyFrom(stmt *pg.CopyStmt) (int64, error) {
	var fields []types.Field
	b, err := c.runner.Bind(nil, func(binder *bind.Binder) (q *expr.Query, err error) {
		q, fields, err = binder.CopyFrom(stmt)
		return q, err
	})
	if err != nil {
		return 0, err
	}
	if err := c.tx.RefuseIfReadOnly("COPY FROM"); err != nil {
		return 0, err
	}
	format, err := copyformat.NewFormat(stmt, fields)
	if err != nil {
		return 0, err
	}
	p, runtime, err := c.runner.Plan(b, nil)
	if err != nil {
		return 0, err
	}
	// The decoders run beside the session, so they get a context that does not follow it.
	codec := *c.env.Context
	codec.Types, codec.Statement = pgcatalog.Names{Env: c.scope.BindEnv()}, nil
	source := c.client.CopyIn(len(fields), format.Binary)
	reader := format.NewReader(source, stmt.Relation.Relname, &codec, c.backend.Notify)
	runtime.Stream, runtime.Blame = reader.Next, reader.Blame
	execution, err := cursor.Complete(p, runtime)
	if err != nil {
		return 0, err
	}
	return execution.RowsWritten(), nil
}

func (c *Copier) copyTo(stmt *pg.CopyStmt) (int64, error) {
	b, err := c.runner.Bind(nil, func(binder *bind.Binder) (*expr.Query, error) { return binder.CopyTo(stmt) })
	if err != nil {
		return 0, err
	}
	fields := statement.Fields(b.Columns)
	format, err := copyformat.NewFormat(stmt, fields)
	if err != nil {
		return 0, err
	}
	r, err := c.runner.Run(b, nil)
	if err != nil {
		r.Close() // a write may have stored rows before it failed
		return 0, err
	}
	defer r.Close()
	c.client.CopyOut(len(fields), format.Binary)
	writer := format.NewWriter(c.env.Context, c.client.CopyData)
	if err := writer.Start(); err != nil {
		return 0, err
	}
	count, err := r.Rows.Forward(cursor.All, writer.Write)
	if err != nil {
		return 0, err
	}
	if err := writer.Finish(); err != nil {
		return 0, err
	}
	c.client.CopyDone()
	return count, nil
}
