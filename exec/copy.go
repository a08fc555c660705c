package exec

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/copyformat"
	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
)

func (s *Session) copy(stmt *pg.CopyStmt) (tag string, err error) {
	if stmt.Filename != "" || stmt.IsProgram {
		return "", s.refuseServerCopy(stmt).WithHint(`Use STDIN or STDOUT. psql's \copy does so for a file on the client.`)
	}
	run := s.copyTo
	if stmt.IsFrom {
		run = s.copyFrom
	}
	count, err := run(stmt)
	return withCount("COPY", count), err
}

// refuseServerCopy answers as PostgreSQL does wherever that refuses too.
func (s *Session) refuseServerCopy(stmt *pg.CopyStmt) *pgerr.Error {
	action := "to a file"
	switch {
	case s.user().Superuser:
		return pgerr.Unsupported("COPY with a file or program on the server")
	case stmt.IsProgram:
		action = "to or from an external program"
	case stmt.IsFrom:
		action = "from a file"
	}
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to COPY %s", action)
}

func (s *Session) copyFrom(stmt *pg.CopyStmt) (int64, error) {
	var fields []types.Field
	b, err := s.bind(nil, func(binder *bind.Binder) (q *expr.Query, err error) {
		q, fields, err = binder.CopyFrom(stmt)
		return q, err
	})
	if err != nil {
		return 0, err
	}
	if err := s.refuseIfReadOnly("COPY FROM"); err != nil {
		return 0, err
	}
	format, err := copyformat.NewFormat(stmt, fields)
	if err != nil {
		return 0, err
	}
	p, runtime, err := s.plan(b, nil)
	if err != nil {
		return 0, err
	}
	// The decoders run beside the session, so they get a context that does not follow it.
	codec := s.codec
	codec.Types, codec.Statement = s.names(), nil
	source := s.client.CopyIn(len(fields), format.Binary)
	reader := format.NewReader(source, stmt.Relation.Relname, &codec, s.notify)
	runtime.Stream, runtime.Blame = reader.Next, reader.Blame
	execution, err := complete(p, runtime)
	if err != nil {
		return 0, err
	}
	return execution.RowsWritten(), nil
}

func (s *Session) copyTo(stmt *pg.CopyStmt) (int64, error) {
	b, err := s.bind(nil, func(binder *bind.Binder) (*expr.Query, error) { return binder.CopyTo(stmt) })
	if err != nil {
		return 0, err
	}
	fields := make([]types.Field, len(b.columns))
	for i, column := range b.columns {
		fields[i] = column.Field
	}
	format, err := copyformat.NewFormat(stmt, fields)
	if err != nil {
		return 0, err
	}
	r, err := s.runQuery(b, nil)
	defer r.close()
	if err != nil {
		return 0, err
	}
	s.client.CopyOut(len(fields), format.Binary)
	writer := format.NewWriter(&s.codec, s.client.CopyData)
	if err := writer.Start(); err != nil {
		return 0, err
	}
	count, err := r.rows.Forward(cursor.All, writer.Write)
	if err != nil {
		return 0, err
	}
	if err := writer.Finish(); err != nil {
		return 0, err
	}
	s.client.CopyDone()
	return count, nil
}
