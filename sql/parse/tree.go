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

// Usage is what a query names.
type Usage struct {
	Calls     []*pg.FuncCall
	Relations []*pg.RangeVar
	// Fields has each name that follows a dot, and so may also be a function of the row before it.
	Fields []string
	// Writes is set if one of its CTEs does.
	Writes bool
}

// Uses returns the usage of a query.
func Uses(node *pg.Node) (u Usage) {
	u.add(node.ProtoReflect())
	return u
}

func (u *Usage) add(message protoreflect.Message) {
	var fields []*pg.Node
	switch n := message.Interface().(type) {
	case *pg.FuncCall:
		u.Calls = append(u.Calls, n)
	case *pg.RangeVar:
		u.Relations = append(u.Relations, n)
	case *pg.ColumnRef:
		fields = n.Fields[1:]
	case *pg.A_Indirection:
		fields = n.Indirection
	case *pg.CommonTableExpr:
		u.Writes = u.Writes || n.Ctequery.GetSelectStmt() == nil
	}
	for _, field := range fields {
		if name := field.GetString_(); name != nil {
			u.Fields = append(u.Fields, name.Sval)
		}
	}
	eachChild(message, u.add)
}
