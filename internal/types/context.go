package types

import "time"

// Context is the session state on which codecs depend. Its zero value has PostgreSQL's defaults.
type Context struct {
	// Zone is the TimeZone setting; nil means UTC.
	Zone *time.Location
	// Now is when the transaction began, for input such as 'now'.
	Now time.Time
	// FewerFloatDigits is 1 - extra_float_digits; above zero, floats print rounded.
	FewerFloatDigits int
	// EscapeBytea is bytea_output = 'escape'.
	EscapeBytea bool
}
