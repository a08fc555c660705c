package script

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// maxIncludes bounds how deep files may include one another.
const maxIncludes = 32

// A session runs one SQL file, and those that it includes.
type session struct {
	ctx       context.Context
	log       io.Writer
	config    *pgconn.Config
	conn      *pgconn.PgConn
	variables variables
	// restriction is the key that \restrict was given, until \unrestrict repeats it.
	restriction string
	// open has the file being read last, after those that include it.
	open []*source
	// line is where the running statement starts.
	line int
}

// A failure is an error at a line of a file.
type failure struct {
	path string
	line int
	err  error
}

func (f *failure) Unwrap() error { return f.err }

func (f *failure) Error() string {
	text := fmt.Sprintf("%s:%d: %v", f.path, f.line, f.err)
	if e, ok := errors.AsType[*pgconn.PgError](f.err); ok {
		for _, field := range [][2]string{{"DETAIL", e.Detail}, {"HINT", e.Hint}, {"CONTEXT", e.Where}} {
			if field[1] != "" {
				text += "\n" + field[0] + ": " + field[1]
			}
		}
	}
	return text
}

func runSQL(ctx context.Context, config *pgconn.Config, log io.Writer, path string) error {
	s := &session{ctx: ctx, log: log, variables: variables{stopOnError: "on"}}
	if err := s.connect(config.Copy()); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer func() { _ = s.conn.Close(ctx) }()
	if err := s.runFile(path); err != nil {
		return err
	}
	if s.conn.TxStatus() != 'I' {
		return &failure{path, s.line, errors.New("the script ends inside a transaction block: COMMIT is missing")}
	}
	return nil
}

// connect replaces the connection.
func (s *session) connect(config *pgconn.Config) error {
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		if len(s.open) > 0 {
			fmt.Fprintf(s.log, "%s:%d: %s: %s\n", s.source().path, s.line, notice.Severity, notice.Message)
		}
	}
	conn, err := pgconn.ConnectConfig(s.ctx, config)
	if err != nil {
		return err
	}
	if s.conn != nil {
		_ = s.conn.Close(s.ctx)
	}
	s.config, s.conn = config, conn
	s.variables["DBNAME"], s.variables["USER"] = config.Database, config.User
	return nil
}

func (s *session) source() *source { return s.open[len(s.open)-1] }

func (s *session) runFile(path string) error {
	if len(s.open) == maxIncludes {
		return fmt.Errorf("files include one another more than %d deep", maxIncludes)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	source, err := newSource(path, file)
	if err != nil {
		return err
	}
	s.open = append(s.open, source)
	defer func() { s.open = s.open[:len(s.open)-1] }()
	for {
		st, err := source.next(s.variables)
		switch {
		case err != nil:
			return &failure{path, st.line, err}
		case st.beforeCommand:
			s.line = source.line
			err = s.runCommand(st)
		case st.sql != "" && source.skipping():
			err = source.skip(st)
		case st.sql != "":
			err = s.send(st, discard)
		case len(source.conditionals) > 0:
			s.line, err = source.line, errOpenConditional
		default:
			return nil
		}
		if errors.Is(err, errQuit) {
			return nil
		}
		if err = s.judge(err); err != nil {
			return err
		}
	}
}

// judge gives an error its place, and returns it unless the script has asked to go on after errors.
func (s *session) judge(err error) error {
	if _, placed := errors.AsType[*failure](err); err == nil || placed {
		return err
	}
	err = &failure{s.source().path, s.line, err}
	if _, refused := errors.AsType[*pgconn.PgError](err); refused && !s.conn.IsClosed() && isOff(s.variables[stopOnError]) {
		fmt.Fprintln(s.log, err)
		return nil
	}
	return err
}

// send runs a statement, and hands its result to read. After an error, s.line is as close to the
// cause as the server has said.
func (s *session) send(st statement, read func(*pgconn.ResultReader)) error {
	s.line = st.line
	if before, _, found := strings.Cut(st.sql, "\x00"); found {
		s.line += strings.Count(before, "\n")
		return errors.New("a zero byte is not text: save the file as UTF-8")
	}
	if st.copiesIn {
		defer s.source().putBack(s.source().takeLine()) // the data starts on the next line
		return s.copyFromScript(st.sql)
	}
	results := s.conn.Exec(s.ctx, st.sql)
	for results.NextResult() {
		read(results.ResultReader())
	}
	err := results.Close()
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Position > 0 {
		characters := []rune(strings.TrimRight(st.sql, " \r\n"))
		s.line += strings.Count(string(characters[:min(int(e.Position)-1, len(characters))]), "\n")
	}
	return err
}

func discard(result *pgconn.ResultReader) { _, _ = result.Close() } // the error is the statement's too

var copyContext = regexp.MustCompile(`(?m)^COPY .*?, line (\d+)`)

// copyFromScript runs a COPY whose data the source is at.
func (s *session) copyFromScript(sql string) error {
	source := s.source()
	data, first := &copyData{source: source}, source.line
	_, err := s.conn.CopyFrom(s.ctx, data, sql)
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		if match := copyContext.FindStringSubmatch(e.Where); match != nil {
			line, _ := strconv.Atoi(match[1])
			s.line = first + line - 1
		}
		_, _ = io.Copy(io.Discard, data) // the source reports its own failure
	}
	return err
}
