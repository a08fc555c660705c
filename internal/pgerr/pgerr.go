// Package pgerr holds the one error type that reaches clients.
//
// Invariants:
//   - An error is born with PostgreSQL's SQLSTATE and wording. Upper layers may add a position or context.
//   - From copies, so an error that is kept in a variable is never changed by those who annotate it.
package pgerr

import (
	"context"
	"errors"
	"fmt"
)

// Error is an error or notice with the fields of the protocol's ErrorResponse.
type Error struct {
	Code     Code
	Severity string // empty means ERROR
	Message  string
	Detail   string
	Hint     string
	Where    string
	Position int // one-based byte offset into the statement text; 0 if unknown

	Schema, Table, Column, DataType, Constraint string
}

// New returns an error whose message is formatted as by fmt.Sprintf.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Notice returns a message of severity NOTICE.
func Notice(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Severity: "NOTICE", Message: fmt.Sprintf(format, args...)}
}

// Warning returns a message of severity WARNING.
func Warning(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Severity: "WARNING", Message: fmt.Sprintf(format, args...)}
}

// Unsupported refuses a feature that PostgreSQL has and pgflat lacks.
func Unsupported(feature string) *Error {
	return New(FeatureNotSupported, "%s is not supported", feature)
}

// RepeatedColumn refuses a list that names a column twice.
func RepeatedColumn(name string) *Error {
	return New(DuplicateColumn, `column "%s" specified more than once`, name)
}

// TooDeep refuses input nested beyond a limit.
func TooDeep() *Error {
	return New(StatementTooComplex, "stack depth limit exceeded")
}

// Catch, when deferred, stops a panic with an *Error and stores that.
func Catch(err *error) {
	switch failure := recover().(type) {
	case nil:
	case *Error:
		*err = failure
	default:
		panic(failure)
	}
}

// Annotate, when deferred, lets f add to an *Error that a panic is carrying up.
func Annotate(f func(*Error)) {
	failure := recover()
	if e, ok := failure.(*Error); ok {
		f(e)
	}
	if failure != nil {
		panic(failure)
	}
}

// From returns a private copy of err as an Error, so that the caller may annotate it.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		private := *e
		return &private
	}
	if errors.Is(err, context.Canceled) {
		return New(QueryCanceled, "canceling statement due to user request")
	}
	return New(InternalError, "%v", err)
}

func (e *Error) Error() string { return e.Message + " (SQLSTATE " + string(e.Code) + ")" }

// WithDetail sets the detail and returns e.
func (e *Error) WithDetail(format string, args ...any) *Error {
	e.Detail = fmt.Sprintf(format, args...)
	return e
}

// WithHint sets the hint and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// At points e at a parse tree location (a zero-based byte offset, or -1), unless it has a position.
func (e *Error) At(location int32) *Error {
	if e.Position == 0 {
		e.Position = int(location) + 1
	}
	return e
}
