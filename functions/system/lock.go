package system

import (
	"context"
	"errors"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/lock"
)

// Locker is the further side of a functions.Session that the functions on locks use.
type Locker interface {
	Locks() *lock.Holder
	// Blocking returns the sessions that the given one waits for.
	Blocking(pid int32) []int32
	TransactionID() int64
}

func locker(r functions.Row) Locker { return r.Session.(Locker) }

var lockFunctions = slices.Concat(
	advisoryKeys(lock.Exclusive, ""),
	advisoryKeys(lock.Share, "_shared"),
	[]functions.Builtin{
		functions.Rowwise("pg_advisory_unlock_all", nil, types.Void, func(r functions.Row) (struct{}, error) {
			locker(r).Locks().DropAll()
			return struct{}{}, nil
		}).Volatile(),
		functions.Rowwise("pg_blocking_pids", functions.Args(types.Int4), types.Int4.ArrayOf(), func(r functions.Row) (types.Array, error) {
			return types.NewArray(types.Int4.Column(locker(r).Blocking(functions.Arg[int32](r, 0))...)), nil
		}).Volatile(),
		functions.Rowwise("txid_current", nil, types.Int8, func(r functions.Row) (int64, error) { return locker(r).TransactionID(), nil }).Stable(),
	},
)

// advisoryKeys returns the advisory functions of one mode, for both forms of key.
func advisoryKeys(mode lock.Mode, suffix string) []functions.Builtin {
	single := advisory{mode, functions.Args(types.Int8), func(r functions.Row) lock.Subject {
		return lock.Subject{Kind: lock.Advisory, ID: uint64(functions.Arg[int64](r, 0))}
	}}
	pair := advisory{mode, functions.Args(types.Int4, types.Int4), func(r functions.Row) lock.Subject {
		return lock.Subject{Kind: lock.AdvisoryPair, ID: uint64(functions.Arg[int32](r, 0))<<32 | uint64(uint32(functions.Arg[int32](r, 1)))}
	}}
	return slices.Concat(single.builtins(suffix), pair.builtins(suffix))
}

type advisory struct {
	mode    lock.Mode
	args    []*types.Type
	subject func(functions.Row) lock.Subject
}

// taking is a method by which a holder takes a lock.
type taking = func(*lock.Holder, context.Context, lock.Subject, lock.Mode, lock.Policy) error

func (a advisory) builtins(suffix string) []functions.Builtin {
	return []functions.Builtin{
		a.waiting("pg_advisory_lock"+suffix, (*lock.Holder).Keep),
		a.waiting("pg_advisory_xact_lock"+suffix, (*lock.Holder).Lock),
		a.trying("pg_try_advisory_lock"+suffix, (*lock.Holder).Keep),
		a.trying("pg_try_advisory_xact_lock"+suffix, (*lock.Holder).Lock),
		functions.Rowwise("pg_advisory_unlock"+suffix, a.args, types.Bool, a.unlock).Volatile(),
	}
}

func (a advisory) waiting(name string, take taking) functions.Builtin {
	return functions.Rowwise(name, a.args, types.Void, func(r functions.Row) (struct{}, error) {
		return struct{}{}, take(locker(r).Locks(), r.Ctx, a.subject(r), a.mode, lock.Wait)
	}).Volatile()
}

func (a advisory) trying(name string, take taking) functions.Builtin {
	return functions.Rowwise(name, a.args, types.Bool, func(r functions.Row) (bool, error) {
		err := take(locker(r).Locks(), r.Ctx, a.subject(r), a.mode, lock.NoWait)
		if errors.Is(err, lock.ErrBusy) {
			return false, nil
		}
		return true, err
	}).Volatile()
}

func (a advisory) unlock(r functions.Row) (bool, error) {
	held := locker(r).Locks().Drop(a.subject(r), a.mode)
	if !held {
		r.Session.Notify(pgerr.Warning(pgerr.GenericWarning, "you don't own a lock of type %s", a.mode))
	}
	return held, nil
}
