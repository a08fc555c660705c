package portal

import (
	"fmt"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Formats holds a code for each value, or one for all, or none if all are text.
type Formats []int16

const (
	textFormat   = 0
	binaryFormat = 1
)

// Binary reports whether value i is in binary.
func (f Formats) Binary(i int) bool { return len(f) > 0 && f[min(i, len(f)-1)] == binaryFormat }

// Fit reports whether the codes suit a number of values.
func (f Formats) Fit(values int) bool { return len(f) <= 1 || len(f) == values }

// CheckCodes fails if a code is neither text nor binary.
func (f Formats) CheckCodes() error {
	for _, code := range f {
		if code != textFormat && code != binaryFormat {
			return pgerr.New(pgerr.InvalidParameterValue, "unsupported format code: %d", code)
		}
	}
	return nil
}

// DecodeParams gives the portal the values of a Bind message. It keeps none of their bytes.
func (p *Portal) DecodeParams(codec *types.Context, values [][]byte, formats Formats) error {
	p.Params = make([]*types.Column, len(values))
	for i, value := range values {
		p.Params[i] = p.Statement.Params[i].NewColumn(1)
		if err := DecodeParam(codec, p.Params[i], value, formats.Binary(i)); err != nil {
			return inParam(pgerr.From(err), p.Name, i+1, formats.Binary(i))
		}
	}
	return nil
}

// DecodeParam appends a client's value to param. nil is NULL.
func DecodeParam(codec *types.Context, param *types.Column, value []byte, binary bool) error {
	switch {
	case value == nil:
		param.AppendNull()
		return nil
	case binary:
		return param.ParseBinary(codec, value, types.NoTypmod)
	}
	if err := types.CheckEncoding(value); err != nil {
		return err
	}
	return param.ParseText(codec, value, types.NoTypmod)
}

// inParam says which parameter e is about, but not its value.
func inParam(e *pgerr.Error, portalName string, number int, binary bool) error {
	if e.Where = fmt.Sprintf("unnamed portal parameter $%d", number); portalName != "" {
		e.Where = fmt.Sprintf(`portal "%s" parameter $%d`, portalName, number)
	}
	if !binary {
		e.Where += " = '...'"
	} else if e.Message == "incorrect binary data format" {
		e.Message += fmt.Sprintf(" in bind parameter %d", number)
	}
	return e
}
