package main

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"sync"

	"github.com/sbinet/npyio/npy"

	"github.com/pgflat/pgflat/internal/hugepage"
)

// queryCount vectors of each data set are held out, to search the others with.
const queryCount = 64

// A dataset is row-major vectors: first the rows of the table, then the queries.
type dataset struct {
	name      string
	rows, dim int
	values    []float32
	measured  map[measurement][]float64
}

type measurement struct {
	distance *distance
	query    int
}

func newDataset(name string, rows, dim int) *dataset {
	return &dataset{name, rows, dim, hugepage.Make[float32]((rows + queryCount) * dim), map[measurement][]float64{}}
}

func (d *dataset) String() string { return fmt.Sprintf("%s %d × %d", d.name, d.rows, d.dim) }

func (d *dataset) row(i int) []float32 { return d.values[i*d.dim:][:d.dim] }

func (d *dataset) query(i int) []float32 { return d.row(d.rows + i) }

func (d *dataset) column() []float32 { return d.values[:d.rows*d.dim] }

// distances returns each row's distance from a query.
func (d *dataset) distances(distance *distance, query int) []float64 {
	key := measurement{distance, query}
	if d.measured[key] == nil {
		all := make([]float64, d.rows)
		inParallel(d.rows, func(from, to int) {
			for i := from; i < to; i++ {
				all[i] = (*distance)(d.row(i), d.query(query))
			}
		})
		d.measured[key] = all
	}
	return d.measured[key]
}

// A mixture makes unit vectors from three Gaussian parts, weighted so: one that all rows share, one
// that a cluster shares, and one of the row's own.
type mixture struct {
	name                 string
	shared, cluster, own float64
}

var (
	clustered = mixture{"clustered", 0, 1, 1}   // cosine 0.5 within a cluster, 0 between
	crowded   = mixture{"crowded", 2, 0.7, 0.7} // cosine 0.9 within a cluster, 0.8 between
	noise     = mixture{"noise", 0, 0, 1}
)

func (m mixture) draw(rows, dim int) *dataset {
	const clusters = 1000
	r, centres := rand.New(rand.NewPCG(0, 0)), make([]float64, clusters*dim)
	for j := range dim {
		shared := m.shared * r.NormFloat64()
		for c := range clusters {
			centres[c*dim+j] = shared + m.cluster*r.NormFloat64()
		}
	}
	d := newDataset(m.name, rows, dim)
	inParallel(rows+queryCount, func(from, to int) {
		for i := from; i < to; i++ {
			r := rand.New(rand.NewPCG(1, uint64(i)))
			v, centre := d.row(i), centres[r.IntN(clusters)*dim:]
			for j := range v {
				v[j] = float32(centre[j] + m.own*r.NormFloat64())
			}
			scale := float32(1 / math.Sqrt(dot(v, v)))
			for j := range v {
				v[j] *= scale
			}
		}
	})
	return d
}

// readNPY reads a NumPy matrix of float32, and holds out evenly spaced rows as the queries.
func readNPY(path string) (*dataset, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := npy.NewReader(bufio.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	shape := reader.Header.Descr.Shape
	if len(shape) != 2 || shape[0] < 2*queryCount || reader.Header.Descr.Fortran {
		return nil, fmt.Errorf("%s: want a row-major matrix of at least %d rows", path, 2*queryCount)
	}
	d := newDataset("real", shape[0]-queryCount, shape[1])
	if err := reader.Read(&d.values); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i := range queryCount {
		row, query := d.row((2*i+1)*d.rows/(2*queryCount)), d.query(i)
		for j := range row {
			row[j], query[j] = query[j], row[j]
		}
	}
	return d, nil
}

// inParallel gives each core an equal share of 0 to n-1.
func inParallel(n int, work func(from, to int)) {
	var group sync.WaitGroup
	cores := runtime.GOMAXPROCS(0)
	for core := range cores {
		group.Go(func() { work(n*core/cores, n*(core+1)/cores) })
	}
	group.Wait()
}

func dot(a, b []float32) (sum float64) {
	for i, x := range a {
		sum += float64(x) * float64(b[i])
	}
	return sum
}
