package chart

import (
	"encoding/xml"
	"testing"

	"github.com/stretchr/testify/require"
)

type point struct {
	X float64 `xml:"cx,attr"`
	Y float64 `xml:"cy,attr"`
}

type drawing struct {
	Texts  []string `xml:"text"`
	Points []point  `xml:"g>circle"`
}

func draw(t *testing.T, c Chart) (d drawing) {
	require.NoError(t, xml.Unmarshal(c.SVG(), &d))
	return d
}

func TestPointsFollowTheAxes(t *testing.T) {
	const centre, middle = (plotLeft + plotRight) / 2, (plotTop + plotBottom) / 2
	d := draw(t, Chart{Series: []string{"a", "unused"}, Panels: []Panel{
		{X: []float64{1, 10, 100}, Y: LogAxis(" ms", 1, 10), Lines: map[string][]float64{"a": {1, 10, 100}}},
		{X: []float64{40}, Y: PercentAxis(), Lines: map[string][]float64{"a": {50}}},
	}})
	require.Equal(t, []point{{plotLeft, plotBottom}, {centre, middle}, {plotRight, plotTop}, {centre, middle}}, d.Points)
	require.Equal(t, []string{"", "a"}, d.Texts)
}

func TestTextStaysText(t *testing.T) {
	const title = `a < 1 & b > "</text><circle/>"`
	d := draw(t, Chart{Title: title + "\x01", Panels: []Panel{{X: []float64{1}, Y: PercentAxis(), Title: title}}})
	require.Equal(t, []string{title + "\ufffd"}, d.Texts)
	require.Empty(t, d.Points)
}
