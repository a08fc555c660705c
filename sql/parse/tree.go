package parse

import (
	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// eachLocated calls visit for every message in a tree that has a location.
func eachLocated(message protoreflect.Message, visit func(protoreflect.Message, protoreflect.FieldDescriptor)) {
	if location := message.Descriptor().Fields().ByName("location"); location != nil {
		visit(message, location)
	}
	eachChild(message, func(child protoreflect.Message) { eachLocated(child, visit) })
}

func eachChild(message protoreflect.Message, visit func(protoreflect.Message)) {
	for field, value := range message.Range {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				visit(value.List().Get(i).Message())
			}
		default:
			visit(value.Message())
		}
	}
}

// Location returns the offset of the first part of node that has one, or -1.
func Location(node *pg.Node) int32 {
	first := int32(-1)
	eachLocated(node.ProtoReflect(), func(message protoreflect.Message, location protoreflect.FieldDescriptor) {
		if at := int32(message.Get(location).Int()); at >= 0 && (first < 0 || at < first) {
			first = at
		}
	})
	return first
}

// Same reports whether two trees differ only in where they were written.
func Same(a, b proto.Message) bool {
	unlocated := func(tree proto.Message) proto.Message {
		clone := proto.Clone(tree)
		eachLocated(clone.ProtoReflect(), protoreflect.Message.Clear)
		return clone
	}
	return proto.Equal(unlocated(a), unlocated(b))
}

// Uses returns the function calls in a query and the relations that it names, and whether one of its CTEs writes.
func Uses(node *pg.Node) (calls []*pg.FuncCall, relations []*pg.RangeVar, writes bool) {
	eachLocated(node.ProtoReflect(), func(message protoreflect.Message, _ protoreflect.FieldDescriptor) {
		switch n := message.Interface().(type) {
		case *pg.FuncCall:
			calls = append(calls, n)
		case *pg.RangeVar:
			relations = append(relations, n)
		case *pg.CommonTableExpr:
			writes = writes || n.Ctequery.GetSelectStmt() == nil
		}
	})
	return calls, relations, writes
}
