package parse

import (
	"reflect"
	"slices"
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

func rawParse(text string) (*pg.ParseResult, error) { return parseRestoring(text, nil) }

// parseRestoring puts back what has been hidden from the grammar, if anything.
func parseRestoring(text string, hidden hiddenRuns) (*pg.ParseResult, error) {
	written, err := parseToJSON(text)
	if err != nil {
		return nil, err
	}
	tree := new(pg.ParseResult)
	treeLayout.read(&treeReader{json: written, hidden: hidden}, reflect.ValueOf(tree).Elem())
	return tree, nil
}

var treeLayout = layoutOf(reflect.TypeFor[pg.ParseResult]())

type treeReader struct {
	json   string
	at     int
	hidden hiddenRuns
}

func (r *treeReader) accept(mark byte) bool {
	found := r.json[r.at] == mark
	if found {
		r.at++
	}
	return found
}

func (r *treeReader) acceptText(text string) bool {
	found := strings.HasPrefix(r.json[r.at:], text)
	if found {
		r.at += len(text)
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

// text reads a string, which may be a part of the JSON.
func (r *treeReader) text() string {
	start := r.at
	if r.json[start] != '"' {
		r.word() // null
		return ""
	}
	if plain := r.name(); strings.IndexByte(plain, '\\') < 0 {
		return plain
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

// member is a field of a message: its key as the JSON has it, and a filler that takes the whole message.
type member struct {
	key  string
	fill filler
}

// layout gives the members of a message.
type layout func() []member

func (l layout) read(r *treeReader, message reflect.Value) {
	for members, next := l(), 0; r.more('}'); next++ {
		for !r.acceptText(members[next%len(members)].key) { // they mostly come in their order
			if next++; next > len(members)*(len(members)+1) {
				panic("parse: the library has written an unknown field")
			}
		}
		members[next%len(members)].fill(r, message)
	}
	if r.hidden != nil {
		r.hidden.restore(message.Addr().Interface())
	}
}

// layouts holds a layout for each reflect.Type. Each is worked out when its message is first met.
var layouts sync.Map

func layoutOf(message reflect.Type) layout {
	l, _ := layouts.LoadOrStore(message, layout(sync.OnceValue(func() (members []member) {
		sample := reflect.New(message).Interface().(proto.Message)
		fields := sample.ProtoReflect().Descriptor().Fields()
		for i := range fields.Len() {
			members = append(members, member{`"` + fields.Get(i).JSONName() + `":`, fieldFiller(sample, fields.Get(i))})
		}
		return members
	})))
	return l.(layout)
}

func fieldFiller(sample proto.Message, field protoreflect.FieldDescriptor) filler {
	if field.ContainingOneof() != nil {
		place, read := choiceReader(sample, field)
		return func(r *treeReader, message reflect.Value) { message.Field(place).Set(read(r)) }
	}
	place := taggedField(reflect.TypeOf(sample).Elem(), "protobuf", ",name="+string(field.Name())+",")
	fill := valueFiller(place.Type, field)
	return func(r *treeReader, message reflect.Value) { fill(r, message.Field(place.Index[0])) }
}

// choiceReader is for one of several fields that share a place. That holds a wrapper, whose type shows
// only once one has been set.
func choiceReader(sample proto.Message, field protoreflect.FieldDescriptor) (place int, read func(*treeReader) reflect.Value) {
	place = taggedField(reflect.TypeOf(sample).Elem(), "protobuf_oneof", string(field.ContainingOneof().Name())).Index[0]
	sample.ProtoReflect().Set(field, sample.ProtoReflect().NewField(field))
	wrapperType := reflect.ValueOf(sample).Elem().Field(place).Elem().Type().Elem()
	fill := valueFiller(wrapperType.Field(0).Type, field)
	return place, func(r *treeReader) reflect.Value {
		wrapper := reflect.New(wrapperType)
		fill(r, wrapper.Elem().Field(0))
		return wrapper
	}
}

// nodeKinds reads the wrapper of each kind of node. It is set in init, as nodes hold nodes.
var nodeKinds func() map[string]func(*treeReader) reflect.Value

func init() {
	nodeKinds = sync.OnceValue(func() map[string]func(*treeReader) reflect.Value {
		sample, kinds := new(pg.Node), map[string]func(*treeReader) reflect.Value{}
		fields := sample.ProtoReflect().Descriptor().Fields()
		for i := range fields.Len() {
			_, kinds[fields.Get(i).JSONName()] = choiceReader(sample, fields.Get(i))
		}
		return kinds
	})
}

// node reads a Node. Half of a tree is nodes, and a third of those are names, so neither takes a layout.
func (r *treeReader) node() (node *pg.Node) {
	if r.acceptText(`{"String":{"sval":`) {
		node = nameNode(r.text())
		r.at += len("}}")
		return node
	}
	for node = new(pg.Node); r.more('}'); {
		read := nodeKinds()[r.name()]
		r.accept(':')
		assign(&node.Node, read(r))
	}
	return node
}

// assign sets an interface that the library does not export, in a fraction of the time that reflect takes.
func assign[Choice any](place *Choice, wrapper reflect.Value) { *place = wrapper.Interface().(Choice) }

func (r *treeReader) nodes() []*pg.Node {
	nodes := make([]*pg.Node, 0, 32) // on the stack
	for r.more(']') {
		nodes = append(nodes, r.node())
	}
	return slices.Clip(append([]*pg.Node(nil), nodes...))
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
	case t == reflect.TypeFor[*pg.Node]():
		return func(r *treeReader, place reflect.Value) { place.Set(reflect.ValueOf(r.node())) }
	case t == reflect.TypeFor[[]*pg.Node]():
		return func(r *treeReader, place reflect.Value) { *place.Addr().Interface().(*[]*pg.Node) = r.nodes() }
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
		return func(r *treeReader, place reflect.Value) { place.SetString(strings.Clone(r.text())) }
	case t.Kind() == reflect.Bool:
		return func(r *treeReader, place reflect.Value) { place.SetBool(r.word() == "true") }
	case strings.HasSuffix(string(field.Name()), "location") && field.Name() != "stmt_location":
		return func(r *treeReader, place reflect.Value) {
			n, _ := strconv.Atoi(r.word())
			place.SetInt(int64(r.hidden.original(int32(n))))
		}
	}
	return func(r *treeReader, place reflect.Value) { // a raw tree has no fractions
		if n, _ := strconv.Atoi(r.word()); place.CanInt() {
			place.SetInt(int64(n))
		} else {
			place.SetUint(uint64(n))
		}
	}
}
