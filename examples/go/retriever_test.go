package retriever

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pgflat/pgflat/pgflattest"
)

var schema = pgflattest.FromFiles("schema.sql")

// embed stands in for a model: each dimension counts one keyword.
func embed(text string) (vector []float32) {
	for _, keyword := range []string{"laptop", "stolen", "holiday", "expense"} {
		vector = append(vector, float32(strings.Count(strings.ToLower(text), keyword)))
	}
	return vector
}

// newRetriever returns a retriever on a database of the test's own, with passages of the team "it".
func newRetriever(t *testing.T, passages ...string) Retriever {
	conn, err := pgx.Connect(t.Context(), schema.Database(t))
	if err != nil {
		t.Fatal(err)
	}
	r := Retriever{conn, embed}
	for _, body := range passages {
		if err := r.Add(t.Context(), "it", body); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

func expect(t *testing.T, r Retriever, team, question string, want ...Hit) {
	t.Helper()
	got, err := r.Search(t.Context(), team, question, 2)
	same := func(a, b Hit) bool { return a.Body == b.Body && math.Abs(a.Similarity-b.Similarity) < 1e-6 }
	if err != nil || !slices.EqualFunc(got, want, same) {
		t.Errorf("searching for %q: got %v, %v; want %v", question, got, err, want)
	}
}

func TestClosestPassagesComeFirst(t *testing.T) {
	t.Parallel()
	r := newRetriever(t, "A laptop is an expense", "Order a laptop", "Report a stolen laptop")
	expect(t, r, "it", "My laptop was stolen", Hit{"Report a stolen laptop", 1}, Hit{"Order a laptop", math.Sqrt(0.5)})
}

func TestUnrelatedPassagesAreLeftOut(t *testing.T) {
	t.Parallel()
	r := newRetriever(t, "Order a laptop")
	expect(t, r, "it", "When is the next holiday?")
	expect(t, r, "it", "No keyword at all")
}

func TestTeamsSeeOnlyTheirOwnPassages(t *testing.T) {
	t.Parallel()
	r := newRetriever(t, "Order a laptop")
	expect(t, r, "sales", "laptop")
	expect(t, r, "it", "laptop", Hit{"Order a laptop", 1})
}
