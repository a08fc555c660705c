// Package system holds the functions that tell about the server, the session and types.
//
// Invariants:
//   - The family has no state. What it tells or changes is the session's, which it reaches through
//     functions.Session and the interfaces here.
//   - A function with an effect is volatile, so the planner neither folds nor repeats it.
package system

import (
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/internal/version"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Builtins is the family's table.
var Builtins = slices.Concat(sessionFunctions, typeFunctions, lockFunctions, notifyFunctions, definitionFunctions)

var sessionFunctions = []functions.Builtin{
	ofSession("current_catalog", types.Name, functions.Session.Database),
	ofSession("current_database", types.Name, functions.Session.Database),
	ofSession("current_query", types.Text, functions.Session.Text).Volatile(),
	ofSession("current_role", types.Name, currentUser),
	ofSession("current_user", types.Name, currentUser),
	ofSession("getpgusername", types.Name, currentUser),
	ofSession("session_user", types.Name, func(s functions.Session) string { return s.SessionUser().Name }),
	ofSession("user", types.Name, currentUser),
	ofSession("pg_backend_pid", types.Int4, functions.Session.PID),
	functions.Rowwise("pg_trigger_depth", nil, types.Int4, func(r functions.Row) (int32, error) { return r.Routines.TriggerDepth(), nil }).Stable(),
	ofSession("pg_client_encoding", types.Name, clientEncoding),
	functions.Rowwise("current_schema", nil, types.Name, currentSchema).Stable(),
	functions.Rowwise("current_schemas", functions.Args(types.Bool), types.Name.ArrayOf(), currentSchemas).Stable(),

	fact("getdatabaseencoding", types.Name, "UTF8"),
	fact("pg_is_in_recovery", types.Bool, false),
	fact("version", types.Text, "PostgreSQL "+version.Server+" on "+runtime.GOARCH+"-"+runtime.GOOS+", compiled by "+runtime.Version()),

	functions.Rowwise("current_setting", functions.Args(types.Text), types.Text, currentSetting).Stable(),
	functions.Rowwise("current_setting", functions.Args(types.Text, types.Bool), types.Text, currentSetting).Stable(),
	functions.Rowwise("set_config", functions.Args(types.Text, types.Text, types.Bool), types.Text, setConfig).AcceptsNull().Volatile(),
	functions.Rowwise("pg_sleep", functions.Args(types.Float8), types.Void, sleep).Volatile(),
}

func ofSession[R any](name string, result types.Of[R], get func(functions.Session) R) functions.Builtin {
	return functions.Rowwise(name, nil, result, func(r functions.Row) (R, error) { return get(r.Session), nil }).Stable()
}

func fact[R any](name string, result types.Of[R], value R) functions.Builtin {
	return ofSession(name, result, func(functions.Session) R { return value })
}

func clientEncoding(s functions.Session) string {
	if encoding, _ := s.Setting("client_encoding"); encoding == "SQL_ASCII" {
		return encoding
	}
	return "UTF8"
}

func currentSchema(r functions.Row) (string, error) {
	if path := r.Session.SearchPath(); len(path) > 0 {
		return path[0], nil
	}
	return "", functions.ErrNull
}

func currentSchemas(r functions.Row) (types.Array, error) {
	path := r.Session.SearchPath()
	if implicitToo := functions.Arg[bool](r, 0); implicitToo && !slices.Contains(path, catalog.SystemSchema) {
		path = append([]string{catalog.SystemSchema}, path...)
	}
	return types.NewArray(types.Name.Column(path...)), nil
}

func currentSetting(r functions.Row) (string, error) {
	value, err := r.Session.Setting(functions.Arg[string](r, 0))
	if missingOK := functions.ArgOr(r, 1, false); missingOK && err != nil && pgerr.From(err).Code == pgerr.UndefinedObject {
		return "", functions.ErrNull
	}
	return value, err
}

func setConfig(r functions.Row) (string, error) {
	if r.IsNull(0) {
		return "", pgerr.New(pgerr.NullValueNotAllowed, "SET requires parameter name")
	}
	name, local := functions.Arg[string](r, 0), !r.IsNull(2) && functions.Arg[bool](r, 2)
	var value *string
	if !r.IsNull(1) {
		value = new(functions.Arg[string](r, 1))
	}
	if err := r.Session.Set(name, value, local); err != nil {
		return "", err
	}
	return r.Session.Setting(name)
}

func sleep(r functions.Row) (struct{}, error) {
	if seconds := functions.Arg[float64](r, 0); seconds > 0 {
		select {
		case <-time.After(time.Duration(min(seconds, math.MaxInt32) * float64(time.Second))):
		case <-r.Ctx.Done():
		}
	}
	return struct{}{}, r.Interrupted()
}

func currentUser(s functions.Session) string { return s.User().Name }
