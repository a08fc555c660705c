package explain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/pgflat/pgflat/exec/operator"
)

// entry is the description of one step, in neither format yet.
type entry struct {
	kind     string     // "Hash Join"
	title    string     // "Hash Left Join"
	subject  []property // what the title says, for JSON
	role     string     // "SubPlan 1", for the root of a subplan or CTE
	details  []property
	children []*entry

	startup, cost, rows float64
	width               int
	stats               operator.Stats
}

// property is a named value, spelled for both formats.
type property struct{ name, text, json string }

func text(name, value string) property { return property{name, value, quoted(value)} }

func list(name string, values []string) property {
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = quoted(value)
	}
	return property{name, strings.Join(values, ", "), "[" + strings.Join(items, ",") + "]"}
}

func number(name string, value float64, decimals int) property {
	digits := strconv.FormatFloat(value, 'f', decimals, 64)
	return property{name, digits, digits}
}

func duration(name string, d time.Duration) property { return number(name, milliseconds(d), 3) }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func quoted(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.TrimSpace(out.String())
}

// perLoop returns the measurements as averages, as PostgreSQL reports them.
func (e *entry) perLoop() (startup, total time.Duration, rows float64) {
	loops := max(e.stats.Loops, 1)
	return e.stats.Startup / time.Duration(loops), e.stats.Total / time.Duration(loops), float64(e.stats.Rows) / float64(loops)
}

func (o Options) appendText(lines []string, e *entry, indent int) []string {
	if e.role != "" {
		lines, indent = append(lines, strings.Repeat(" ", indent)+e.role), indent+2
	}
	line := e.title
	if indent > 0 {
		line, indent = strings.Repeat(" ", indent)+"->  "+line, indent+4
	}
	if o.costs {
		line += fmt.Sprintf("  (cost=%.2f..%.2f rows=%.0f width=%d)", e.startup, e.cost, e.rows, e.width)
	}
	switch startup, total, rows := e.perLoop(); {
	case !o.Analyze:
	case e.stats.Loops == 0:
		line += " (never executed)"
	case o.timing:
		line += fmt.Sprintf(" (actual time=%.3f..%.3f rows=%.2f loops=%d)", milliseconds(startup), milliseconds(total), rows, e.stats.Loops)
	default:
		line += fmt.Sprintf(" (actual rows=%.2f loops=%d)", rows, e.stats.Loops)
	}
	lines = append(lines, line)
	for _, p := range e.details {
		lines = append(lines, strings.Repeat(" ", indent+2)+p.name+": "+p.text)
	}
	for _, child := range e.children {
		lines = o.appendText(lines, child, indent+2)
	}
	return lines
}

func (o Options) jsonDocument(root *entry, summary []property) ([]byte, error) {
	var out bytes.Buffer
	top := append([]property{{name: "Plan", json: o.jsonEntry(root)}}, summary...)
	err := json.Indent(&out, []byte("["+jsonObject(top)+"]"), "", "  ")
	return out.Bytes(), err
}

func (o Options) jsonEntry(e *entry) string {
	fields := append([]property{text("Node Type", e.kind)}, e.subject...)
	if e.role != "" {
		fields = append(fields, text("Subplan Name", e.role))
	}
	if o.costs {
		fields = append(fields, number("Startup Cost", e.startup, 2), number("Total Cost", e.cost, 2),
			number("Plan Rows", e.rows, 0), number("Plan Width", float64(e.width), 0))
	}
	startup, total, rows := e.perLoop()
	if o.timing {
		fields = append(fields, duration("Actual Startup Time", startup), duration("Actual Total Time", total))
	}
	if o.Analyze {
		fields = append(fields, number("Actual Rows", rows, 2), number("Actual Loops", float64(e.stats.Loops), 0))
	}
	fields = append(fields, e.details...)
	if len(e.children) > 0 {
		children := make([]string, len(e.children))
		for i, child := range e.children {
			children[i] = o.jsonEntry(child)
		}
		fields = append(fields, property{name: "Plans", json: "[" + strings.Join(children, ",") + "]"})
	}
	return jsonObject(fields)
}

func jsonObject(fields []property) string {
	members := make([]string, len(fields))
	for i, field := range fields {
		members[i] = quoted(field.name) + ":" + field.json
	}
	return "{" + strings.Join(members, ",") + "}"
}
