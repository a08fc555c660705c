package search

import (
	"cmp"
	"runtime"
	"sync"

	"github.com/pgflat/pgflat/internal/crew"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/storage/sketch"
)

// bytesPerWorker is about what a core reads in the time that it takes to wake another.
const bytesPerWorker = 2 << 20

// A pass reads the segments of some searches once, and hands them to its workers in runs.
type pass struct {
	searches []*search
	kernels  *simd.Kernels
	workers  int
	stride   int // above 1, it reads only one word in that many

	mu                   sync.Mutex // guards the rest
	stretches            []stretch  // those not wholly handed out
	word                 int        // where the next run starts in the first
	wordsDone, wordsLeft int
}

// A stretch is the rows of a segment, and the searches that have it.
type stretch struct {
	words   int
	readers []reader
}

// A reader is a search, by its place in the pass, and the place of a segment in its query.
type reader struct{ search, segment int }

// A run is some consecutive words of a stretch's bitmaps.
type run struct {
	readers  []reader
	from, to int
}

func runPass(searches []*search) { runStrides(searches, 1) }

func runStrides(searches []*search, stride int) {
	if len(searches) == 0 {
		return
	}
	p := &pass{searches: searches, kernels: searches[0].kernels(), stride: stride}
	bytes := 0
	for _, s := range searches {
		bytes += s.bytes / stride
	}
	p.workers = cmp.Or(searches[0].Workers, min(1+bytes/bytesPerWorker, runtime.GOMAXPROCS(0)))
	for _, s := range searches {
		s.stats.Queries, s.stats.Workers, s.stats.Kernel = len(searches), p.workers, p.kernels.Name
	}
	p.findStretches()
	crew.Run(p.workers, p.work)
}

// findStretches tells by their sketches which segments the searches have in common: they may see
// different versions of a table.
func (p *pass) findStretches() {
	known := map[*sketch.Sketch]int{}
	for i, s := range p.searches {
		for j := range s.Segments {
			segment := &s.Segments[j]
			at, ok := known[segment.Sketch]
			if !ok || segment.Sketch == nil {
				at, p.wordsLeft = len(p.stretches), p.wordsLeft+segment.words()
				known[segment.Sketch], p.stretches = at, append(p.stretches, stretch{words: segment.words()})
			}
			p.stretches[at].readers = append(p.stretches[at].readers, reader{i, j})
		}
	}
}

func (p *pass) nextRun() (r run, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.wordsLeft <= 0 {
		return run{}, false
	}
	for p.word >= p.stretches[0].words {
		p.stretches, p.word = p.stretches[1:], p.word-p.stretches[0].words
	}
	if p.stride > 1 {
		return p.advance(1, p.stride), true
	}
	// Runs start short, while the cutoff improves quickly, and end short, so that workers finish together.
	// They grow more slowly where rows are long, as each row that a stale cutoff lets through costs more.
	// Queries that share one split its length, so that their estimates stay in the cache.
	const shortestEnding, longRow, slowestGrowth = 8, 2048, 4
	grown := p.wordsDone / min(1+p.searches[0].rowBytes()/longRow, slowestGrowth)
	longest := simd.MaxWords / min(len(p.searches), simd.TileProbes)
	n := min(max(grown, 1), max(p.wordsLeft/(2*p.workers), shortestEnding), longest, p.stretches[0].words-p.word)
	return p.advance(n, n), true
}

// advance returns a run of the next words, and moves on by step.
func (p *pass) advance(words, step int) run {
	r := run{p.stretches[0].readers, p.word, p.word + words}
	p.word, p.wordsDone, p.wordsLeft = p.word+step, p.wordsDone+step, p.wordsLeft-step
	return r
}
