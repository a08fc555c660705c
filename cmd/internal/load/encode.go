package load

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

const (
	binarySignature = "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	binaryTrailer   = "\xff\xff"
	defaultMarker   = `\D`
)

// An encoder makes a chunk of one batch.
type encoder struct {
	*plan
	chunk
	values  []datafile.Value // of the row, by column
	plain   []bool           // by column: whether to try appendPlain
	numbers []float32
	last    []placed // the fields of the row before, as most rows have the same
}

type placed struct {
	name     string
	position int
}

func (e *encoder) appendRow(row datafile.Row) error {
	if len(row.Fields) == 0 {
		e.blank++
		return nil
	}
	if err := e.arrange(row); err != nil {
		return err
	}
	data := e.data // e.data grows by whole rows only
	if e.binary {
		data = binary.BigEndian.AppendUint16(data, uint16(len(e.columns)))
	}
	for i := range e.columns {
		var err error
		if plain := e.appendPlain(data, i); plain != nil {
			data = plain
		} else if data, err = e.appendField(data, i); err != nil {
			return e.file.At(row.Number, e.columns[i].explain(abridged(err)), e.columns[i].label())
		}
	}
	if !e.binary {
		data[len(data)-1] = '\n'
	}
	e.data, e.rows = data, e.rows+1
	return nil
}

// abridged keeps a message from quoting the whole of a long value.
func abridged(err error) error {
	const longest = 200
	if report, ok := errors.AsType[*pgerr.Error](err); ok {
		if len(report.Message) > longest {
			return fmt.Errorf("%.*s…", longest, report.Message)
		}
		return errors.New(report.Message)
	}
	return err
}

// arrange puts a row's values in the order of the columns.
func (e *encoder) arrange(row datafile.Row) error {
	if e.values == nil {
		e.values, e.plain = make([]datafile.Value, len(e.columns)), lists.Map(e.columns, e.readsPlainly)
	}
	clear(e.values)
	for n := range row.Fields {
		field := &row.Fields[n]
		if n >= len(e.last) || e.last[n].name != field.Name {
			position, known := e.positions[field.Name]
			if !known {
				return e.file.At(row.Number, errMisfit, field.Name)
			}
			e.last = append(e.last[:n], placed{strings.Clone(field.Name), position})
		}
		switch i := e.last[n].position; {
		case i == unused && !isBlank(field.Data):
			return e.file.At(row.Number, errMisfit, field.Name)
		case i < 0:
		case e.values[i].Kind != datafile.Absent:
			return e.file.At(row.Number, errors.New("the row has two values for this column"), field.Name)
		default:
			e.values[i] = field.Value
		}
	}
	if e.numbered {
		e.values[len(e.values)-1] = datafile.Value{Kind: datafile.Scalar, Data: strconv.FormatInt(row.Number-1, 10)}
	}
	return nil
}

// appendPlain is a short cut for appendField, if the field is a cell that its type reads as it stands. Otherwise it
// returns nil, and does not try that column again.
func (e *encoder) appendPlain(dst []byte, i int) []byte {
	c, v := &e.columns[i], &e.values[i]
	if !e.plain[i] || v.Kind != datafile.Cell || c.inferred && !c.source.admits(*v, e.Notation) {
		return nil
	}
	if c.asText {
		return append(binary.BigEndian.AppendUint32(dst, uint32(len(v.Data))), v.Data...)
	}
	start := len(dst) + 4
	dst, err := c.codec(&e.session, append(dst, 0, 0, 0, 0), datafile.Bytes(v.Data))
	if e.plain[i] = err == nil; err != nil {
		return nil
	}
	binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

// readsPlainly reports whether spell leaves the meaning of any cell that the column's type accepts.
func (p *plan) readsPlainly(c column) bool {
	if !p.binary || c.codec == nil {
		return false
	}
	isNumber := c.spelling == asInteger || c.spelling == asNumber
	return isNumber && !p.DecimalComma || c.spelling == asUUID || c.category == 'B' || c.category == 'S'
}

func (e *encoder) appendField(dst []byte, i int) (_ []byte, err error) {
	c, v := &e.columns[i], e.values[i]
	if c.inferred && !c.source.admits(v, e.Notation) {
		return nil, errMisfit
	}
	switch {
	case v.Kind == datafile.Absent && c.hasDefault:
		if !e.defaults {
			return nil, errMisfit
		}
		return append(dst, defaultMarker+"\t"...), nil
	case v.Kind <= datafile.Null || v.Kind == datafile.Cell && c.category != 'S' && c.category != 'E' && isBlank(v.Data):
		if e.binary {
			return append(dst, 0xff, 0xff, 0xff, 0xff), nil
		}
		return append(dst, "\\N\t"...), nil
	case !e.binary:
		dst, err = e.appendText(dst, c, v)
		return append(dst, '\t'), err
	}
	start := len(dst) + 4
	if dst, err = e.appendBinary(append(dst, 0, 0, 0, 0), c, v); err == nil {
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	}
	return dst, err
}

func (e *encoder) appendBinary(dst []byte, c *column, v datafile.Value) (_ []byte, err error) {
	if v.Kind == datafile.Encoded {
		return append(dst, v.Data...), nil
	} else if c.isVector() {
		e.numbers, err = components(e.numbers, v)
		return appendVector(dst, e.numbers, c.typeName == "halfvec"), err
	}
	text, err := e.spell(c, v)
	switch {
	case err != nil:
		return nil, err
	case c.typeName == "jsonb":
		return append(append(dst, 1), text...), nil
	case c.asText:
		return append(dst, text...), nil
	}
	return c.codec(&e.session, dst, datafile.Bytes(text))
}

var copyEscapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

func (e *encoder) appendText(dst []byte, c *column, v datafile.Value) (_ []byte, err error) {
	if !c.isVector() {
		text, err := e.spell(c, v)
		return append(dst, copyEscapes.Replace(text)...), err
	}
	if e.numbers, err = components(e.numbers, v); err == nil {
		err = types.VectorSpace.CheckComponents(e.numbers)
	}
	if err != nil {
		return nil, err
	}
	return types.Vector.Def().AppendText(nil, dst, e.numbers), nil
}

// spell returns v as SQL writes a value of c's type.
func (e *encoder) spell(c *column, v datafile.Value) (text string, err error) {
	if v.Packed() {
		v = v.Unpacked()
	}
	switch text = v.Data; c.spelling {
	case asJSON:
		if v.Kind == datafile.String {
			return string(jsontext.AppendQuoted(nil, text)), nil
		}
	case asArray:
		if strings.HasPrefix(text, "[") && (v.Kind == datafile.Document || jsontext.Validate(text) == nil) {
			literal, err := appendArray(nil, jsontext.Value(text), strings.HasPrefix(c.typeName, "_json"), 1)
			return string(literal), err
		}
	case asInteger, asNumber:
		if v.Kind == datafile.Cell {
			text, err = e.number(trimmed(text))
		}
		if c.spelling == asInteger {
			text = withoutZeroFraction(text, v.Kind == datafile.Cell)
		}
	case asMoment:
		if text, err = e.date(trimmed(text)); err == nil && c.typeName != "timestamptz" {
			err = checkMoment(text, c.typeName)
		}
	case asUUID:
		text = trimmed(text)
	}
	return text, err
}

// withoutZeroFraction undoes the 3.0 that pandas writes for 3 once a column has a gap. But in a cell, 3.000 may be three thousand.
func withoutZeroFraction(number string, inCell bool) string {
	whole := strings.TrimRight(number, "0")
	if strings.HasSuffix(whole, ".") && strings.Count(whole, ".") == 1 && (len(number)-len(whole) != 3 || !inCell) {
		return whole[:len(whole)-1]
	}
	return number
}

var arrayEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// appendArray writes a JSON array as an SQL array.
func appendArray(dst []byte, array jsontext.Value, ofJSON bool, depth int) (_ []byte, err error) {
	if depth > types.MaxDimensions {
		return nil, fmt.Errorf("an array has at most %d dimensions", types.MaxDimensions)
	}
	if err := array.CheckEscapes(); err != nil {
		return nil, err
	}
	dst = append(dst, '{')
	for i, element := range slices.Collect(array.Elements) {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch text := element.Text(); {
		case element.Kind() == jsontext.Null:
			dst = append(dst, "NULL"...)
		case element.Kind() == jsontext.Array && !ofJSON:
			if dst, err = appendArray(dst, element, false, depth+1); err != nil {
				return nil, err
			}
		default:
			if ofJSON {
				text = string(element)
			}
			dst = append(append(append(dst, '"'), arrayEscapes.Replace(text)...), '"')
		}
	}
	return append(dst, '}'), nil
}
