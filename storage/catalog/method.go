package catalog

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/types"
)

// Method is an index access method.
type Method struct {
	Name      string
	Extension string // that provides it, if any

	MultiColumn, Include bool
	Classes              []OperatorClass
}

// OperatorClass is a way in which a method indexes a type.
type OperatorClass struct {
	Name    string
	Type    string // as in pg_type; it may be polymorphic
	Default bool
}

// Methods lists the access methods, with their classes for the types that exist here.
var Methods = []Method{
	{Name: BTree, MultiColumn: true, Include: true, Classes: slices.Concat(
		classes("_ops", true, scalarTypes+comparableTypes()+" bool jsonb bit varbit tsvector tsquery vector halfvec sparsevec"), containerClasses, stringClasses)},
	{Name: "hash", Classes: slices.Concat(classes("_ops", true, scalarTypes+comparableTypes()+" bool jsonb"), containerClasses, stringClasses)},
	{Name: "gist", MultiColumn: true, Include: true, Classes: slices.Concat(
		classes("_ops", true, "tsvector tsquery"), classes("_ops", false, "inet"))},
	{Name: "spgist", Include: true, Classes: classes("_ops", true, "text inet")},
	{Name: "gin", MultiColumn: true, Classes: slices.Concat(
		classes("_ops", true, "jsonb tsvector"), classes("_path_ops", false, "jsonb"), containerClasses[:1])},
	{Name: "brin", MultiColumn: true, Classes: slices.Concat(
		classes("_inclusion_ops", true, "inet"), classes("_minmax_ops", true, scalarTypes+" uuid bit varbit"),
		classes("_bloom_ops", false, scalarTypes+" uuid"), classes("_minmax_multi_ops", false, measuredTypes+" uuid"))},
	{Name: "hnsw", Extension: "vector", Classes: slices.Concat(
		distanceClasses("vector halfvec sparsevec", "l2", "ip", "cosine", "l1"), distanceClasses("bit", "hamming", "jaccard"))},
	{Name: "ivfflat", Extension: "vector", Classes: slices.Concat(
		classes("_l2_ops", true, "vector"), distanceClasses("vector", "ip", "cosine"),
		distanceClasses("halfvec", "l2", "ip", "cosine"), distanceClasses("bit", "hamming"))},
}

const (
	measuredTypes = "int2 int4 int8 float4 float8 numeric oid date time timetz timestamp timestamptz interval inet"
	scalarTypes   = measuredTypes + " text bpchar name char bytea"
)

var (
	containerClasses = []OperatorClass{{"array_ops", "anyarray", true}, {"enum_ops", "anyenum", true}, {"record_ops", "record", true}}
	stringClasses    = []OperatorClass{
		{"varchar_ops", "text", false}, {"cidr_ops", "inet", false},
		{"text_pattern_ops", "text", false}, {"varchar_pattern_ops", "text", false}, {"bpchar_pattern_ops", "bpchar", false},
	}
)

// comparableTypes returns the names of the types that ask for their classes, each after a space.
func comparableTypes() (names string) {
	for t := range types.All() {
		if t.Comparable {
			names += " " + t.Name
		}
	}
	return names
}

// classes returns a class for each of some types, named after it. A type's first default class wins.
func classes(suffix string, isDefault bool, typeNames string) (all []OperatorClass) {
	for name := range strings.FieldsSeq(typeNames) {
		all = append(all, OperatorClass{name + suffix, name, isDefault})
	}
	return all
}

func distanceClasses(typeNames string, distances ...string) (all []OperatorClass) {
	for _, distance := range distances {
		all = append(all, classes("_"+distance+"_ops", false, typeNames)...)
	}
	return all
}
