package recall

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/pgflat/pgflat/cmd/internal/chart"
)

// A Report is the outcome of Measure.
type Report struct {
	Table      string `json:"table"`
	Column     string `json:"column"`
	Where      string `json:"where,omitempty"`
	Index      string `json:"index"`
	Definition string `json:"definition"`
	Parameter  string `json:"parameter"`
	K          int    `json:"k"`
	// Rows were searched; UnindexedRows are NULL, or zero under the cosine.
	Rows          int64 `json:"rows"`
	UnindexedRows int64 `json:"unindexed_rows"`
	// Queries were run; UnusableQueries have no neighbour.
	Queries         int      `json:"queries"`
	UnusableQueries int      `json:"unusable_queries"`
	Sampled         bool     `json:"sampled"`
	Exact           Latency  `json:"exact"`
	Results         []Result `json:"results"`
}

// A Result is for one value of the index's parameter.
type Result struct {
	Value   int  `json:"value"`
	Current bool `json:"current"` // the session's own
	// Recall is the share of all true neighbours that were found, and WorstRecall the least for one query.
	Recall      float64 `json:"recall"`
	WorstRecall float64 `json:"worst_recall"`
	// Short counts the queries that returned fewer rows than there are true neighbours.
	Short int `json:"short_results"`
	Latency
	// PlannerUsesIndex is false if the index had to be forced.
	PlannerUsesIndex bool `json:"planner_uses_index"`
}

// A Latency is in milliseconds, as a client sees it.
type Latency struct {
	Median float64 `json:"median_ms"`
	P95    float64 `json:"p95_ms"`
}

func latencyOf(times []time.Duration) Latency {
	slices.Sort(times)
	percentile := func(share float64) float64 {
		return float64(max(1, times[int(math.Ceil(share*float64(len(times))))-1].Microseconds())) / 1000
	}
	return Latency{percentile(0.5), percentile(0.95)}
}

// Require fails if the recall is below least: at every value, or only at the session's own.
func (r *Report) Require(least float64, everywhere bool) error {
	for _, result := range r.Results {
		if (everywhere || result.Current) && result.Recall < least {
			return fmt.Errorf("recall is %.4f at %s = %d, which is below %g", result.Recall, r.Parameter, result.Value, least)
		}
	}
	return nil
}

// Formats has the ways to print a report.
var Formats = map[string]func(*Report) []byte{"table": (*Report).table, "json": (*Report).json, "svg": (*Report).svg}

func (r *Report) subject() string {
	if r.Where == "" {
		return r.Table + "." + r.Column
	}
	return r.Table + "." + r.Column + " where " + r.Where
}

func (r *Report) json() []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(r) // every number is finite
	return out.Bytes()
}

func (r *Report) table() []byte {
	var out bytes.Buffer
	origin := "supplied"
	if r.Sampled {
		origin = "sampled"
	}
	fmt.Fprintf(&out, "%s\nTop %d of %d rows of %s, for %d %s queries\n\n", r.Definition, r.K, r.Rows, r.subject(), r.Queries, origin)
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(w, "%s\trecall\tworst query\tshort results\tmedian ms\tp95 ms\t\n", r.Parameter)
	forced := false
	for _, result := range r.Results {
		remark := ""
		if result.Current {
			remark = "  current"
		}
		if !result.PlannerUsesIndex {
			remark, forced = remark+"  forced", true
		}
		fmt.Fprintf(w, "%d\t%s\t%s\t%d\t%.2f\t%.2f\t%s\n",
			result.Value, percent(result.Recall), percent(result.WorstRecall), result.Short, result.Median, result.P95, remark)
	}
	fmt.Fprintf(w, "pgflat, exact\t%[1]s\t%[1]s\t0\t%.2f\t%.2f\t\n", percent(1), r.Exact.Median, r.Exact.P95)
	_ = w.Flush()
	if forced {
		out.WriteString("\nForced: the planner does not use the index there today. The figures are what it gives once it is used.\n")
	}
	if r.UnindexedRows+int64(r.UnusableQueries) > 0 {
		fmt.Fprintf(&out, "\nLeft out as NULL, or as zero under the cosine: %d rows and %d queries.\n", r.UnindexedRows, r.UnusableQueries)
	}
	return out.Bytes()
}

// percent rounds down, so that 100% means that nothing was missed.
func percent(share float64) string { return fmt.Sprintf("%.1f%%", math.Floor(1000*share+1e-9)/10) }

func (r *Report) svg() []byte {
	const exact = "pgflat, exact"
	index := "index " + r.Index
	if slices.ContainsFunc(r.Results, func(result Result) bool { return !result.PlannerUsesIndex }) {
		index += ", forced where the planner does not use it"
	}
	recall := chart.Panel{Title: "Recall; higher is better", Unit: r.Parameter, Y: chart.PercentAxis(), Lines: map[string][]float64{}}
	latency := chart.Panel{Title: "Median time; lower is better", Unit: r.Parameter, Lines: map[string][]float64{}}
	for _, result := range r.Results {
		recall.X = append(recall.X, float64(result.Value))
		recall.Lines[index], recall.Lines[exact] = append(recall.Lines[index], 100*result.Recall), append(recall.Lines[exact], 100)
		latency.Lines[index], latency.Lines[exact] = append(latency.Lines[index], result.Median), append(latency.Lines[exact], r.Exact.Median)
	}
	latency.X, latency.Y = recall.X, chart.LogAxis(" ms", slices.Concat(latency.Lines[index], latency.Lines[exact])...)
	return chart.Chart{
		Title:  fmt.Sprintf("Top %d of %d rows of %s", r.K, r.Rows, r.subject()),
		Series: []string{exact, index}, Panels: []chart.Panel{recall, latency},
	}.SVG()
}
