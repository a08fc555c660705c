package parse

import (
	"reflect"
	"strconv"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// The library hands over a tree as protobuf or as JSON. Packing the protobuf takes it six times as long
// as parsing and writing the JSON together, and protojson is slower still. So the JSON is read here,
// into the same generated types. It is the library's own output: well formed, and without spaces.

func rawParse(text string) (*pg.ParseResult, error) {
	written, err := parseToJSON(text)
	if err != nil {
		return nil, err
	}
	tree := new(pg.ParseResult)
	treeLayout.read(&treeReader{json: written}, reflect.ValueOf(tree).Elem())
	return tree, nil
}

var treeLayout = layoutOf(reflect.TypeFor[pg.ParseResult]())

type treeReader struct {
	json string
	at   int
}

func (r *treeReader) accept(mark byte) bool {
	found := r.json[r.at] == mark
	if found {
		r.at++
	}
	return found
}

// more passes the opening bracket or comma before an item, or the closing bracket after the last.
func (r *treeReader) more(closing byte) bool {
	if r.accept(closing) {
		return false
	}
	r.at++
	return !r.accept(closing)
}

// name reads a string as far as the next quote.
func (r *treeReader) name() string {
	rest := r.json[r.at+1:]
	name := rest[:strings.IndexByte(rest, '"')]
	r.at += len(name) + len(`""`)
	return name
}

// text returns a copy, as a name that the catalog keeps must not hold on to a script's JSON.
func (r *treeReader) text() string {
	start := r.at
	if r.json[start] != '"' {
		r.word() // null
		return ""
	}
	if plain := r.name(); strings.IndexByte(plain, '\\') < 0 {
		return strings.Clone(plain)
	}
	quoted, _ := strconv.QuotedPrefix(r.json[start:]) // the library's escapes are Go's too
	r.at = start + len(quoted)
	text, _ := strconv.Unquote(quoted)
	return text
}

// word reads a number, a boolean or null.
func (r *treeReader) word() string {
	start := r.at
	for r.json[r.at] != ',' && r.json[r.at] != '}' {
		r.at++
	}
	return r.json[start:r.at]
}

// A filler reads one JSON value into its place in the tree.
type filler func(r *treeReader, place reflect.Value)

// layout gives, for each key of a message, the filler that takes the whole message.
type layout func() map[string]filler

func (l layout) read(r *treeReader, message reflect.Value) {
	for fillers := l(); r.more('}'); {
		fill := fillers[r.name()]
		r.accept(':')
		fill(r, message)
	}
}

// layouts holds a layout for each reflect.Type. Each is worked out when its message is first met.
var layouts sync.Map

func layoutOf(message reflect.Type) layout {
	l, _ := layouts.LoadOrStore(message, layout(sync.OnceValue(func() map[string]filler {
		sample := reflect.New(message)
		fields, fillers := sample.Interface().(proto.Message).ProtoReflect().Descriptor().Fields(), map[string]filler{}
		for i := range fields.Len() {
			fillers[fields.Get(i).JSONName()] = fieldFiller(sample, fields.Get(i))
		}
		return fillers
	})))
	return l.(layout)
}

func fieldFiller(sample reflect.Value, field protoreflect.FieldDescriptor) filler {
	choice := field.ContainingOneof()
	if choice == nil {
		place := taggedField(sample.Type().Elem(), "protobuf", ",name="+string(field.Name())+",")
		fill := valueFiller(place.Type, field)
		return func(r *treeReader, message reflect.Value) { fill(r, message.Field(place.Index[0])) }
	}
	// A choice is an interface that holds a wrapper, whose type shows only once one has been set.
	place := taggedField(sample.Type().Elem(), "protobuf_oneof", string(choice.Name())).Index[0]
	reflected := sample.Interface().(proto.Message).ProtoReflect()
	reflected.Set(field, reflected.NewField(field))
	wrapperType := sample.Elem().Field(place).Elem().Type().Elem()
	fill := valueFiller(wrapperType.Field(0).Type, field)
	return func(r *treeReader, message reflect.Value) {
		wrapper := reflect.New(wrapperType)
		fill(r, wrapper.Elem().Field(0))
		message.Field(place).Set(wrapper)
	}
}

func taggedField(message reflect.Type, key, part string) reflect.StructField {
	for i := 0; ; i++ {
		if field := message.Field(i); strings.Contains(field.Tag.Get(key), part) {
			return field
		}
	}
}

func valueFiller(t reflect.Type, field protoreflect.FieldDescriptor) filler {
	switch {
	case t.Kind() == reflect.Slice:
		fill := valueFiller(t.Elem(), field)
		return func(r *treeReader, list reflect.Value) {
			for n := 0; r.more(']'); n++ {
				list.Grow(1)
				list.SetLen(n + 1)
				fill(r, list.Index(n))
			}
		}
	case t.Kind() == reflect.Pointer:
		inner, message := layoutOf(t.Elem()), t.Elem()
		return func(r *treeReader, place reflect.Value) {
			place.Set(reflect.New(message))
			inner.read(r, place.Elem())
		}
	case field.Enum() != nil:
		values := field.Enum().Values()
		return func(r *treeReader, place reflect.Value) {
			if value := values.ByName(protoreflect.Name(r.name())); value != nil { // the grammar leaves some unset
				place.SetInt(int64(value.Number()))
			}
		}
	case t.Kind() == reflect.String:
		return func(r *treeReader, place reflect.Value) { place.SetString(r.text()) }
	case t.Kind() == reflect.Bool:
		return func(r *treeReader, place reflect.Value) { place.SetBool(r.word() == "true") }
	}
	return func(r *treeReader, place reflect.Value) { // a raw tree has no fractions
		if n, _ := strconv.Atoi(r.word()); place.CanInt() {
			place.SetInt(int64(n))
		} else {
			place.SetUint(uint64(n))
		}
	}
}
