package sql_test

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/tests/testdb"
)

var (
	copyOut = regexp.MustCompile(`(?is)^COPY\b.*\bTO STDOUT\b`)
	oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`)
)

// client turns what a server answers into the lines of a golden file.
type client struct {
	ctx     context.Context
	conn    *pgconn.PgConn
	types   *pgtype.Map
	verbose bool
	lines   []string
}

func connect(t *testing.T, config *pgconn.Config) *client {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	c := &client{ctx: ctx, types: pgtype.NewMap()}
	config.RuntimeParams["timezone"] = "UTC"
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { c.addError((*pgconn.PgError)(notice)) }
	var err error
	c.conn, err = pgconn.ConnectConfig(ctx, config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.conn.Close(ctx) })
	return c
}

// connectFresh returns a client of a new database on the server at a URL, or on one in this process.
func connectFresh(t *testing.T, server string) *client {
	config, err := pgconn.ParseConfig(testdb.On(t, server))
	require.NoError(t, err)
	return connect(t, config)
}

func (c *client) run(tc *testCase) []string {
	c.lines, c.verbose = nil, tc.is("verbose")
	if err := c.send(tc); err != nil {
		c.addError(err)
	}
	return c.lines
}

func (c *client) send(tc *testCase) error {
	switch {
	case copyIn.MatchString(tc.sql):
		var data strings.Builder
		for _, line := range tc.data {
			data.WriteString(line + "\n")
		}
		tag, err := c.conn.CopyFrom(c.ctx, strings.NewReader(data.String()), tc.sql)
		return c.addResult(&pgconn.Result{CommandTag: tag, Err: err})
	case copyOut.MatchString(tc.sql):
		var data strings.Builder
		tag, err := c.conn.CopyTo(c.ctx, &data, tc.sql)
		for line := range strings.Lines(data.String()) {
			c.add(showValue([]byte(strings.TrimSuffix(line, "\n")), tc.is("binary")))
		}
		return c.addResult(&pgconn.Result{CommandTag: tag, Err: err})
	case tc.is("binary"):
		return c.addResult(read(c.conn.ExecParams(c.ctx, tc.sql, nil, nil, nil, []int16{pgtype.BinaryFormatCode})))
	}
	var results []*pgconn.Result
	replies := c.conn.Exec(c.ctx, tc.sql)
	for replies.NextResult() {
		results = append(results, read(replies.ResultReader()))
	}
	err := replies.Close()
	for _, result := range results {
		err = cmp.Or(err, c.addResult(result))
	}
	return err
}

// read is ResultReader.Read, but keeps the columns of a result without rows.
func read(reader *pgconn.ResultReader) *pgconn.Result {
	fields := append([]pgconn.FieldDescription(nil), reader.FieldDescriptions()...)
	result := reader.Read()
	result.FieldDescriptions = fields
	return result
}

func (c *client) add(line string) { c.lines = append(c.lines, cmp.Or(oneLine.Replace(line), "()")) }

func (c *client) addResult(result *pgconn.Result) error {
	if result.Err != nil {
		return result.Err
	}
	cells := make([]string, len(result.FieldDescriptions))
	for i, field := range result.FieldDescriptions {
		cells[i] = field.Name + ":" + c.typeName(field)
	}
	if len(cells) > 0 {
		c.add(strings.Join(cells, "|"))
	}
	for _, row := range result.Rows {
		for i, value := range row {
			cells[i] = showValue(value, result.FieldDescriptions[i].Format == pgtype.BinaryFormatCode)
		}
		c.add(strings.Join(cells, "|"))
	}
	if tag := result.CommandTag.String(); len(cells) == 0 || tag != "SELECT "+strconv.Itoa(len(result.Rows)) {
		c.add(tag)
	}
	return nil
}

func showValue(value []byte, binary bool) string {
	switch {
	case value == nil:
		return "NULL"
	case binary:
		return `\x` + hex.EncodeToString(value)
	case len(value) == 0 || string(value) == "NULL":
		return `"` + string(value) + `"`
	}
	return string(value)
}

// typeName asks the server about modifiers, and about types whose OID differs between databases.
func (c *client) typeName(field pgconn.FieldDescription) string {
	if t, ok := c.types.TypeForOID(field.DataTypeOID); ok && field.TypeModifier == -1 {
		return t.Name
	}
	query := fmt.Sprintf("SELECT format_type('%d', '%d')", field.DataTypeOID, field.TypeModifier)
	results, err := c.conn.Exec(c.ctx, query).ReadAll()
	if err != nil {
		return err.Error()
	}
	return string(results[0].Rows[0][0])
}

func (c *client) addError(err error) {
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		c.add(err.Error())
		return
	}
	c.add(e.Severity + " " + e.Code + ": " + e.Message)
	position := strings.TrimPrefix(strconv.Itoa(int(e.Position)), "0")
	for _, field := range [][2]string{{"DETAIL", e.Detail}, {"HINT", e.Hint}, {"POSITION", position}, {"CONTEXT", e.Where}} {
		if c.verbose && field[1] != "" {
			c.add(field[0] + ": " + field[1])
		}
	}
}
