package script

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgflat/pgflat/sql/parse"
)

const stopOnError = "ON_ERROR_STOP"

// errQuit ends the current file.
var errQuit = errors.New("quit")

var (
	commandName = regexp.MustCompile(`^\\([^\s\\]*)`)
	// forDisplay matches the commands that only show something, or say how to.
	forDisplay = regexp.MustCompile(`^(?:d[a-zA-Z]*|l|list|z|a|t|x|pset|timing|conninfo)\+?;?$`)
)

func isOff(value string) bool {
	on, _ := parseBool(value)
	return !on
}

// runCommand runs the psql command that the source is at. Some send the SQL before them, and the
// others leave it to be continued.
func (s *session) runCommand(before statement) error {
	source := s.source()
	line := source.takeLine()
	name := commandName.FindStringSubmatch(line)[1]
	text := line[1+len(name):]
	if strings.Contains(strings.TrimRight(line, "\r\n"), "\r") { // the rest of the file would pass for arguments
		return errors.New("lines must end in LF or CRLF, not in CR alone")
	}
	if s.restriction != "" && name != "unrestrict" {
		return fmt.Errorf(`\%s is not allowed between \restrict and \unrestrict`, name)
	}
	switch {
	case name == "if" || name == "elif" || name == "else" || name == "endif":
		return s.branch(name, text, before)
	case source.skipping():
		_, rest, _ := s.arguments(text) // what does not run need not be valid
		source.putBack(rest)
		return nil
	case name == "copy":
		defer source.putBack(before.sql + "\n")
		return s.copy(text)
	}
	args, rest, err := s.arguments(text)
	if err != nil {
		return err
	}
	source.putBack(rest)
	switch name {
	case "g", "gx":
		return s.send(before, discard)
	case "gset":
		return s.setFromRow(before, strings.Join(args, ""))
	case "gexec":
		return s.runRows(before)
	}
	source.putBack(before.sql + "\n")
	return s.command(name, args)
}

func (s *session) command(name string, args []string) error {
	arg := func(i int) string { return append(args, "", "")[i] }
	switch name {
	case "c", "connect":
		return s.reconnect(args)
	case "i", "include":
		return s.runFile(asName(arg(0)))
	case "ir", "include_relative":
		path := asName(arg(0))
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(s.source().path), path)
		}
		return s.runFile(path)
	case "set":
		value := strings.Join(args[min(1, len(args)):], "")
		if arg(0) == stopOnError && value == "" {
			value = "on"
		}
		if _, err := parseBool(value); err != nil && arg(0) == stopOnError {
			return err
		}
		if arg(0) == "AUTOCOMMIT" && value != "" && isOff(value) {
			return errors.New("turning AUTOCOMMIT off is not supported: use BEGIN")
		}
		s.variables[arg(0)] = value
	case "unset":
		delete(s.variables, arg(0))
	case "getenv":
		if value, isSet := os.LookupEnv(arg(1)); isSet {
			s.variables[arg(0)] = value
		}
	case "echo", "qecho", "warn":
		fmt.Fprintln(s.log, strings.Join(args, " "))
	case "encoding":
		return s.conn.Exec(s.ctx, "SET client_encoding TO "+quoteLiteral(asName(arg(0)))).Close()
	case "restrict":
		s.restriction = arg(0)
	case "unrestrict":
		if arg(0) != s.restriction {
			return errors.New(`\unrestrict does not have the key of \restrict`)
		}
		s.restriction = ""
	case "q", "quit":
		return errQuit
	default:
		if !forDisplay.MatchString(name) {
			return fmt.Errorf(`the psql command \%s is not supported`, name)
		}
	}
	return nil
}

// databaseSetting is how pg_dump names a database whose name is not a plain word.
var databaseSetting = regexp.MustCompile(`^dbname=(?:'((?:[^'\\]|\\.)*)'|(\S+))$`)

func (s *session) reconnect(args []string) error {
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "-reuse-previous=on" || arg == ";" })
	config := s.config.Copy()
	fields := []*string{&config.Database, &config.User}
	for i, arg := range args {
		name := asName(arg)
		if match := databaseSetting.FindStringSubmatch(name); match != nil {
			name = strings.NewReplacer(`\\`, `\`, `\'`, `'`).Replace(match[1]) + match[2]
		} else if i >= len(fields) || strings.Contains(name, "=") || strings.Contains(name, "://") {
			return errors.New(`\connect takes only a database and a user`)
		}
		if name != "-" {
			*fields[min(i, 1)] = name
		}
	}
	return s.connect(config)
}

func (s *session) query(st statement) (result *pgconn.Result, err error) {
	result = &pgconn.Result{}
	err = s.send(st, func(reader *pgconn.ResultReader) { result = reader.Read() })
	return result, err
}

// setFromRow is \gset: each column of the query's one row becomes a variable.
func (s *session) setFromRow(st statement, prefix string) error {
	result, err := s.query(st)
	if err != nil {
		return err
	}
	if len(result.Rows) != 1 {
		return fmt.Errorf(`\gset needs one row, not %d`, len(result.Rows))
	}
	for i, value := range result.Rows[0] {
		name := prefix + result.FieldDescriptions[i].Name
		if s.variables[name] = string(value); value == nil {
			delete(s.variables, name)
		}
	}
	return nil
}

// runRows is \gexec: each value that the query returns is a statement.
func (s *session) runRows(st statement) error {
	result, err := s.query(st)
	if err != nil {
		return err
	}
	for _, sql := range slices.Concat(result.Rows...) {
		if err := s.judge(s.conn.Exec(s.ctx, string(sql)).Close()); err != nil {
			return err
		}
	}
	return nil
}

var copySource = regexp.MustCompile(`^\s*(?:'((?:[^']|'')*)'|([^\s;]+))`)

// copy is \copy TABLE FROM FILE, and whatever options follow.
func (s *session) copy(text string) error {
	for at, token := range parse.Lexemes(text) {
		if strings.EqualFold(token, "to") || strings.HasPrefix(strings.TrimSpace(text), "(") {
			break
		}
		after := text[at+len(token):]
		match := copySource.FindStringSubmatch(after)
		if !strings.EqualFold(token, "from") || match == nil || strings.EqualFold(match[2], "program") {
			continue
		}
		sql := "COPY" + text[:at] + "FROM STDIN" + after[len(match[0]):]
		if strings.EqualFold(match[2], "stdin") {
			return s.copyFromScript(sql)
		}
		file, err := os.Open(strings.ReplaceAll(match[1], "''", "'") + match[2])
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = s.conn.CopyFrom(s.ctx, file, sql)
		return err
	}
	return errors.New(`\copy is supported only from a file or stdin`)
}
