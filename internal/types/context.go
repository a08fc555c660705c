package types

import (
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/raw"
)

// Context is the session state on which codecs depend. Its zero value has PostgreSQL's defaults.
type Context struct {
	datetime.Settings
	// FewerFloatDigits is 1 - extra_float_digits; above zero, floats print rounded.
	FewerFloatDigits int
	// EscapeBytea is bytea_output = 'escape'.
	EscapeBytea bool
	// Types gives regtype its names; without it, there are only numbers.
	Types Resolver
	// Statement, if set, is polled while a statement is bound or a huge value is printed.
	Statement interface{ Interrupted() error }
	// NewLabels are those that the transaction has added to older enums, and may not use.
	NewLabels []Label
	// Bytes, if set, is memory that the strings which are parsed share. Then only one goroutine may parse.
	Bytes *lists.Slab[byte]
}

// buffer returns memory for a string of that size.
func (c *Context) buffer(size int) []byte {
	const perAllocation = 16 << 10
	if c == nil || c.Bytes == nil {
		return make([]byte, size)
	}
	return c.Bytes.Take(size, perAllocation)
}

// keep is string(text).
func (c *Context) keep(text []byte) string {
	if c == nil || c.Bytes == nil {
		return string(text)
	}
	return raw.String(append(c.buffer(len(text))[:0], text...))
}

// Poll returns the reason why the statement must stop, or nil.
func (c *Context) Poll() error {
	if c == nil || c.Statement == nil {
		return nil
	}
	return c.Statement.Interrupted()
}

// Formats is the settings in a Context, for telling whether they have changed.
type Formats struct {
	settings    datetime.Settings
	floatDigits int
	escapeBytea bool
}

// Formats returns the present ones.
func (c *Context) Formats() Formats {
	return Formats{datetime.Settings{Zone: c.Zone, DateStyle: c.DateStyle, IntervalStyle: c.IntervalStyle}, c.FewerFloatDigits, c.EscapeBytea}
}
