package graph

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

type label int

func (l label) String() string { return "" }

type handle struct{ open func() int }

type node struct {
	Next, Other *node
	Any         fmt.Stringer
	Handles     []*handle
	Table       map[string][2]float64
	Empty       []string
	hidden      []byte
	flag        bool
	Cache       chan int `stored:"-"`
}

func testCodec() *Codec {
	c := New(label(0))
	Substitute(c, func(h *handle) (string, error) { return strconv.Itoa(h.open()), nil }, func(s string) (*handle, error) {
		n, err := strconv.Atoi(s)
		return &handle{func() int { return n }}, err
	})
	return c
}

func sample(t testing.TB) []byte {
	h := &handle{func() int { return 7 }}
	n := &node{Handles: []*handle{h, nil, h}, Cache: make(chan int)}
	n.Next = &node{Any: label(-3), Table: map[string][2]float64{"é": {math.Inf(-1), 0.1}}, Empty: []string{}, hidden: []byte{0, 255}, flag: true}
	n.Other = n
	data, err := Append(testCodec(), nil, &n)
	require.NoError(t, err)
	return data
}

func TestValuesKeepTheirShape(t *testing.T) {
	data := sample(t)
	n, err := Parse[*node](testCodec(), data)
	require.NoError(t, err)
	clear(data)
	require.Same(t, n, n.Other)
	require.Same(t, n.Handles[0], n.Handles[2])
	require.Equal(t, 7, n.Handles[0].open())
	require.Nil(t, n.Handles[1])
	require.Nil(t, n.Cache)
	want := &node{Any: label(-3), Table: map[string][2]float64{"é": {math.Inf(-1), 0.1}}, Empty: []string{}, hidden: []byte{0, 255}, flag: true}
	require.Equal(t, want, n.Next)
}

func TestFieldsMayBeAddedButNotLost(t *testing.T) {
	type before struct{ A, B int }
	type after struct{ C, B, A int }
	data, err := Append(New(), nil, &before{1, 2})
	require.NoError(t, err)
	grown, err := Parse[after](New(), data)
	require.NoError(t, err)
	require.Equal(t, after{A: 1, B: 2}, grown)
	_, err = Parse[struct{ A int }](New(), data)
	require.ErrorContains(t, err, `no field "B"`)
}

func TestWhatCannotBeStoredIsAnError(t *testing.T) {
	require.NoError(t, Check[node](testCodec()))
	require.ErrorContains(t, Check[node](New()), "graph.handle.open")
	_, err := Append(New(), nil, &node{Any: label(1)})
	require.ErrorContains(t, err, "not a registered kind")
	_, err = Append(New(), nil, &handle{func() int { return 0 }})
	require.ErrorContains(t, err, "cannot store a func")
}

func FuzzParse(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		if n, err := Parse[*node](testCodec(), data); err == nil {
			_, err = Append(testCodec(), nil, &n)
			require.NoError(t, err)
		}
	})
}
