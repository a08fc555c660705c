package datafile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
)

const jsonLinesRule = "JSON Lines has one whole object on each line (jq -c '.[]' makes that of an array)"

func openJSONLines(f *File, o Options) error {
	f.unit = "line"
	f.Batches = func(yield func(Batch, error) bool) {
		r, err := f.newTextReader(o)
		for err == nil && !r.ended {
			if err = r.extend(); err != nil {
				err = f.At(r.line, err)
				break
			}
			line, end := r.line, strings.LastIndexByte(r.rest, '\n')+1
			if r.ended {
				end = len(r.rest)
			}
			text := r.consume(end)
			each := func(visit func(Row) error) error { return f.visitJSONLines(text, line, o, visit) }
			if !yield(Batch{each, r.progress()}, nil) {
				return
			}
		}
		if err != nil {
			yield(Batch{}, err)
		}
	}
	return o.refuseCSV(f)
}

func (f *File) visitJSONLines(text string, first int64, o Options, visit func(Row) error) (err error) {
	row := Row{Number: first - 1}
	for line := range strings.Lines(text) {
		row.Number++
		// Files that were joined end to end keep their byte-order marks.
		if line = strings.Trim(line, " \t\r\n\ufeff"); line == "" {
			continue
		}
		if err = o.checkText(line); err == nil {
			row.Fields, err = appendJSONFields(row.Fields[:0], line)
		}
		if err != nil {
			return f.At(row.Number, err, faultyKey(line)...)
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

// appendJSONFields takes an object, or a bare vector.
func appendJSONFields(fields []Field, line string) ([]Field, error) {
	document := jsontext.Value(line)
	err := jsontext.Validate(line)
	if err == nil {
		err = document.CheckEscapes()
	}
	if err != nil {
		return nil, fmt.Errorf("invalid JSON: %s %s", pgerr.From(err).Detail, jsonLinesRule)
	}
	if first, ok := document.Element(0); ok && first.Kind() == jsontext.Number {
		return append(fields, Field{VectorName, Value{Document, line}}), nil
	}
	if document.Kind() != jsontext.Object {
		return nil, errors.New("not an object: " + jsonLinesRule)
	}
	for key, member := range document.Members() {
		fields = append(fields, Field{key, Value{jsonKinds[member.Kind()], member.Text()}})
	}
	return fields, nil
}

var jsonKinds = [...]Kind{
	jsontext.Null: Null, jsontext.String: String, jsontext.Number: Scalar, jsontext.Boolean: Scalar,
	jsontext.Array: Document, jsontext.Object: Document,
}

// faultyKey returns the key in whose value a line stops being JSON, if there is one.
func faultyKey(line string) []string {
	var t keyTracker
	if jsontext.Parse(line, &t) == nil {
		return nil
	}
	return t.open
}

// A keyTracker knows which member of the outermost object is being parsed.
type keyTracker struct {
	depth int
	open  []string
}

func (t *keyTracker) Open(jsontext.Kind) { t.depth++ }

func (t *keyTracker) Key(key string) {
	if t.depth == 1 {
		t.open = []string{strings.Clone(key)}
	}
}

func (t *keyTracker) Scalar(jsontext.Kind, string) {
	if t.depth == 1 {
		t.open = nil
	}
}

func (t *keyTracker) Close() {
	t.depth--
	t.Scalar(jsontext.Null, "")
}
