// Package jsonpath parses and prints SQL/JSON path expressions.
//
// Invariants:
//   - A Path is immutable, and no deeper than limit.JSONPathDepth, counting each step of a chain.
//   - Parsing what a Path prints gives a Path with the same meaning.
package jsonpath

import (
	"math"

	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/regex"
)

// Path is a parsed expression.
type Path struct {
	Strict bool
	Root   *Node
}

// Node is an operation, whose results pass to the step that follows it, if any.
type Node struct {
	Op   Op
	Next *Node
	// Args are operands or a method's arguments. Subscripts come in pairs, the second nil unless a range.
	Args     []*Node
	Value    jsonb.Value // of a Literal
	Name     string      // of a Key or Variable; the pattern of LikeRegex
	Flags    string      // of LikeRegex, in canonical order
	From, To int         // the levels of Descendants
}

// LastLevel stands for "last" as a level of Descendants.
const LastLevel = math.MaxInt

// Op says what a Node does.
type Op uint8

// The operations: predicates, arithmetic, primaries, accessors and methods.
const (
	Or Op = iota
	And
	Equal
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	StartsWith
	LikeRegex
	Not
	IsUnknown
	Exists

	Add
	Subtract
	Multiply
	Divide
	Modulo
	Plus
	Minus

	Literal
	Variable
	Root
	Current
	Last

	Key
	AnyKey
	Subscripts
	AnyElement
	Descendants
	Filter

	Type
	Size
	KeyValue
	Abs
	Floor
	Ceiling
	Double
	Bigint
	Integer
	Number
	Decimal
	Boolean
	String
	Datetime
	Date
	Time
	TimeTZ
	Timestamp
	TimestampTZ
)

var spellings = [...]string{
	Or: "||", And: "&&", Equal: "==", NotEqual: "!=", Less: "<", LessOrEqual: "<=", Greater: ">", GreaterOrEqual: ">=",
	StartsWith: "starts with", LikeRegex: "like_regex",
	Add: "+", Subtract: "-", Multiply: "*", Divide: "/", Modulo: "%", Plus: "+", Minus: "-",
	Root: "$", Current: "@", Last: "last", AnyKey: ".*", AnyElement: "[*]",
	Type: "type", Size: "size", KeyValue: "keyvalue", Abs: "abs", Floor: "floor", Ceiling: "ceiling", Double: "double",
	Bigint: "bigint", Integer: "integer", Number: "number", Decimal: "decimal", Boolean: "boolean", String: "string",
	Datetime: "datetime", Date: "date", Time: "time", TimeTZ: "time_tz", Timestamp: "timestamp", TimestampTZ: "timestamp_tz",
}

func (op Op) String() string { return spellings[op] }

// IsPredicate reports whether op yields true, false or unknown.
func (op Op) IsPredicate() bool { return op <= Exists }

// CompilePattern compiles the pattern of a LikeRegex node.
func (n *Node) CompilePattern(interrupted func() error) (*regex.Regexp, error) {
	options := regex.Options{StopAtLines: true}
	for _, flag := range n.Flags {
		switch flag {
		case 'i':
			options.IgnoreCase = true
		case 's':
			options.StopAtLines = false
		case 'm':
			options.AnchorToLine = true
		case 'q':
			options = regex.Options{Syntax: regex.Literal, IgnoreCase: options.IgnoreCase}
		}
	}
	return regex.Compile(n.Name, options, interrupted)
}
