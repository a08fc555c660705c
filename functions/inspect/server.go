package inspect

import (
	_ "embed"
	"math"
	"net/netip"
	"strings"
	"time"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

var serverFunctions = []functions.Builtin{
	stable("pg_postmaster_start_time", types.TimestampTZ, serverStart),
	stable("system_user", types.Text, systemUser),
	stable("inet_client_addr", types.Inet, address(0)), stable("inet_client_port", types.Int4, port(0)),
	stable("inet_server_addr", types.Inet, address(1)), stable("inet_server_port", types.Int4, port(1)),
	functions.SetOf("pg_timezone_names", nil, types.Record, listZones).Stable().Returning(
		functions.Out("name", types.Text), functions.Out("abbrev", types.Text),
		functions.Out("utc_offset", types.Interval), functions.Out("is_dst", types.Bool)),
	signal("pg_cancel_backend", false, types.Int4),
	signal("pg_terminate_backend", true, types.Int4, types.Int8).Named("pid", "timeout").Default("0"),
	functions.Pure1("pg_encoding_to_char", types.Int4, types.Name, func(n int32) string { return encodings[n] }).Stable(),
	functions.Pure1("pg_char_to_encoding", types.Name, types.Int4, encodingNumber).Stable(),
	functions.Pure1("pg_tablespace_location", types.OIDType, types.Text, func(types.OID) string { return "" }).Stable(),
	functions.SetOf("pg_available_extensions", nil, types.Record, listPackages).Stable().Returning(
		functions.Out("name", types.Name), functions.Out("default_version", types.Text), functions.Out("comment", types.Text)),
	functions.SetOf("pg_get_keywords", nil, types.Record, listKeywords).Stable().Returning(
		functions.Out("word", types.Text), functions.Out("catcode", types.Char), functions.Out("barelabel", types.Bool),
		functions.Out("catdesc", types.Text), functions.Out("baredesc", types.Text)),
}

func serverStart(r functions.Row) (datetime.Timestamp, error) {
	return datetime.FromGo(session(r).ServerStart()), nil
}

func systemUser(r functions.Row) (string, error) {
	name := session(r).SystemUser()
	_, err := orNull(name != "")
	return name, err
}

func address(end int) func(functions.Row) (netip.Prefix, error) {
	return func(r functions.Row) (netip.Prefix, error) {
		host, valid := types.HostAddress(session(r).Addresses()[end].Addr())
		_, err := orNull(valid)
		return host, err
	}
}

func port(end int) func(functions.Row) (int32, error) {
	return func(r functions.Row) (int32, error) { return orNull(int32(session(r).Addresses()[end].Port())) }
}

func listZones(r functions.Row, out []*types.Column) error {
	for _, name := range datetime.ZoneNames() {
		period := datetime.FindZone(name).PeriodAt(datetime.FromGo(r.Now))
		types.Append(out[0], name)
		types.Append(out[1], period.Abbreviation)
		types.Append(out[2], datetime.Interval{Micros: int64(period.Offset) * datetime.Second})
		types.Append(out[3], period.Daylight)
	}
	return nil
}

func signal(name string, terminate bool, args ...types.Ref) functions.Builtin {
	return stable(name, types.Bool, func(r functions.Row) (bool, error) {
		pid := functions.Arg[int32](r, 0)
		found, err := session(r).Signal(pid, terminate, time.Duration(min(functions.ArgOr[int64](r, 1, 0), math.MaxInt32))*time.Millisecond)
		if !found {
			r.Session.Notify(pgerr.Warning(pgerr.GenericWarning, "PID %d is not a PostgreSQL backend process", pid))
		}
		return found, err
	}, args...).Volatile()
}

// encodings has those that a client can choose, by PostgreSQL's numbers.
var encodings = map[int32]string{0: "SQL_ASCII", 6: "UTF8"}

func encodingNumber(name string) int32 {
	for n, known := range encodings {
		if strings.EqualFold(known, strings.ReplaceAll(name, "-", "")) {
			return n
		}
	}
	return -1
}

func listPackages(_ functions.Row, out []*types.Column) error {
	for _, p := range catalog.Packages {
		types.Append(out[0], p.Name)
		types.Append(out[1], p.Version)
		types.Append(out[2], p.Comment)
	}
	return nil
}

// keywords has a line for each: the word, its category, and AS if a column label needs that.
//
//go:embed keywords.txt
var keywords string

var (
	keywordCategories = map[string]string{
		"U": "unreserved", "C": "unreserved (cannot be function or type name)", "T": "reserved (can be function or type name)", "R": "reserved",
	}
	labelRules = map[bool]string{true: "can be bare label", false: "requires AS"}
)

func listKeywords(_ functions.Row, out []*types.Column) error {
	for line := range strings.Lines(keywords) {
		words := strings.Fields(line)
		types.Append(out[0], words[0])
		types.Append(out[1], words[1][0])
		types.Append(out[2], len(words) == 2)
		types.Append(out[3], keywordCategories[words[1]])
		types.Append(out[4], labelRules[len(words) == 2])
	}
	return nil
}
