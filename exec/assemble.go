package exec

import (
	"github.com/pgflat/pgflat/exec/admin"
	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/call"
	"github.com/pgflat/pgflat/exec/command"
	"github.com/pgflat/pgflat/exec/config"
	"github.com/pgflat/pgflat/exec/copying"
	"github.com/pgflat/pgflat/exec/define"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/query"
	"github.com/pgflat/pgflat/exec/scope"
	"github.com/pgflat/pgflat/exec/sequence"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/exec/template"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/exec/view"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/random"
	"github.com/pgflat/pgflat/internal/types"
)

// assemble makes the parts of a session, lowest first.
func assemble(b *backend.Backend, client Client) *Session {
	env := &functions.Env{
		Context: new(types.Context), Random: new(random.Source), Memory: memory.Open(b.Interrupter.Interrupt), Ctx: b.Interrupter.Connection,
	}
	statements, portals := new(statement.Set), portal.NewSet()
	tx := transaction.New(b, env, portals)
	names := scope.New(b, tx, env)
	settings := config.New(b, tx, names)
	sequences := sequence.New(tx, names, env)
	system := view.NewSystem(b, tx, names, statements, portals)
	runner := query.New(tx, names, env, portals, system)
	caller := call.New(tx, names, settings, runner, portals, env)
	definer := define.New(b, tx, names, runner, portals, bodies{caller, settings}, env)
	commands := &command.Dispatcher{
		Env: env, Backend: b, Statements: statements, Portals: portals, Tx: tx, Scope: names, Config: settings, Sequences: sequences,
		Runner: runner, Caller: caller, Copier: copying.New(client, b, tx, names, runner, env), Definer: definer, Admin: admin.New(b, tx, names, env),
	}

	// SQL is recursive: these are all the ways in which a part reaches one above it.
	env.Types, env.Session, env.Sequences, env.Routines = system, view.NewSession(system, settings, env), sequences, caller
	tx.Hooks = transaction.Hooks{Derive: names.Derive, RunDeferred: runner.RunDeferred, SettleTemporary: definer.SettleTemporary}
	runner.Routines, caller.Commands = caller, commands

	tx.SettingsChanged()
	return &Session{
		client: client, env: env, backend: b, statements: statements, portals: portals, tx: tx, runner: runner,
		templates: template.New(tx, runner, env), commands: commands,
	}
}

// bodies is a edit.Bodies.
type bodies struct {
	*call.Caller
	*config.Config
}
