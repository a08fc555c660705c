package search_test

import (
	"fmt"
	"math"
	"strings"

	"github.com/pgflat/pgflat/internal/metric"
)

// A form is a way to store vectors and to compare them.
type form struct {
	name           string
	declared       []string // types for the column v
	columns        []string // spellings of it as an operand
	operand        string   // the type of those
	stored, sought string   // turn a vector into a value of the column, and into an operand
	metrics        []*metric.Metric
	largest        float32 // of a component
}

var (
	vectors     = []string{"vector", fmt.Sprintf("vector(%d)", dim)}
	halves      = []string{"halfvec", fmt.Sprintf("halfvec(%d)", dim)}
	halfMetrics = metric.All[1:] // cosine takes only vector

	plainForm = form{"vector", vectors, []string{"v", "v", "v::" + vectors[1]}, "vector", "%s", "%s", metric.All, math.MaxFloat32}

	compactForms = []form{
		{"halfvec", halves, []string{"v", "v::" + halves[1]}, "halfvec", "%s", "%s::halfvec", halfMetrics, 65504},
		{"cast to halfvec", vectors, []string{"v::halfvec", "v::" + halves[1]}, "halfvec", "%s", "%s::halfvec", halfMetrics, 65504},
		{"bit", []string{`"bit"`, fmt.Sprintf("bit(%d)", dim)}, []string{"v"}, `"bit"`, "binary_quantize(%s)", "binary_quantize(%s)", metric.OfBits, math.MaxFloat32},
	}
)

func (f form) clamp(components []float32) []float32 {
	for i, x := range components {
		components[i] = max(-f.largest, min(x, f.largest))
	}
	return components
}

// asText gives the parameters their types, whether or not a query uses them, and its rows one column.
func (f form) asText(sql string) string {
	sql = strings.NewReplacer("$1", fmt.Sprintf(f.sought, "$1::real[]::vector"), "$2", "$2::float8").Replace(sql)
	return "WITH unused AS (SELECT $1::real[], $2::float8) SELECT r::text FROM (" + sql + ") r"
}
