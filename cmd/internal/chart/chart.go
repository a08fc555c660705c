// Package chart draws line charts as SVG.
//
// Invariant: the texts of a chart are escaped, so a name from a database cannot become markup.
package chart

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// The layout, in pixels.
const (
	panelWidth, height  = 440, 380
	plotLeft, plotRight = 70, panelWidth - 30
	plotTop, plotBottom = 90, height - 50
	letterWidth         = 7.5 // roughly
)

// colours has one for each series. People with any common colour blindness tell them apart.
var colours = []string{"#d55e00", "#0072b2", "#009e73", "#999999"}

// A Chart is panels side by side, with one legend.
type Chart struct {
	Title  string
	Series []string // at most four
	Panels []Panel
}

// A Panel has a logarithmic axis of X, which is positive and ascends.
type Panel struct {
	Title, Unit string
	X           []float64
	Y           Axis
	Lines       map[string][]float64 // by series, a value for each of X
}

// An Axis is the vertical one of a panel.
type Axis struct {
	ticks       []float64
	unit        string
	logarithmic bool
}

// LogAxis returns whole powers of ten around the values, which are positive.
func LogAxis(unit string, values ...float64) Axis {
	a := Axis{unit: unit, logarithmic: true}
	for power := math.Floor(math.Log10(slices.Min(values))); power <= math.Floor(math.Log10(slices.Max(values)))+1; power++ {
		a.ticks = append(a.ticks, math.Pow(10, power))
	}
	return a
}

// PercentAxis goes from 0 to 100.
func PercentAxis() Axis { return Axis{ticks: []float64{0, 20, 40, 60, 80, 100}, unit: "%"} }

// at places a value between two coordinates.
func (a Axis) at(value, from, to float64) float64 {
	least, most := a.ticks[0], a.ticks[len(a.ticks)-1]
	switch {
	case least == most:
		return (from + to) / 2
	case a.logarithmic:
		return from + (to-from)*math.Log(value/least)/math.Log(most/least)
	}
	return from + (to-from)*(value-least)/(most-least)
}

type canvas struct{ bytes.Buffer }

func (c *canvas) add(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func (c *canvas) text(x, y float64, attributes, text string) {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text))
	c.add(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, attributes, escaped.String())
}

// SVG draws the chart.
func (c Chart) SVG() []byte {
	var svg canvas
	width := panelWidth * len(c.Panels)
	svg.add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">`, width, height)
	svg.add(`<rect width="%d" height="%d" fill="white"/>`, width, height)
	svg.text(plotLeft, 24, `font-size="14"`, shortened(c.Title, int(float64(width-plotLeft)/letterWidth)))
	x := float64(plotLeft)
	for i, name := range c.Series {
		if slices.ContainsFunc(c.Panels, func(p Panel) bool { return len(p.Lines[name]) > 0 }) {
			svg.add(`<rect x="%.1f" y="40" width="14" height="4" fill="%s"/>`, x, colours[i])
			svg.text(x+20, 46, `font-weight="bold" fill="`+colours[i]+`"`, name)
			x += 40 + letterWidth*float64(utf8.RuneCountInString(name))
		}
	}
	for i, panel := range c.Panels {
		svg.add(`<g transform="translate(%d 0)">`, i*panelWidth)
		panel.draw(&svg, c.Series)
		svg.add("</g>")
	}
	svg.add("</svg>")
	return svg.Bytes()
}

func (p Panel) draw(svg *canvas, series []string) {
	const centred, centre = `text-anchor="middle"`, (plotLeft + plotRight) / 2
	x := func(value float64) float64 { return Axis{ticks: p.X, logarithmic: true}.at(value, plotLeft, plotRight) }
	y := func(value float64) float64 { return p.Y.at(value, plotBottom, plotTop) }
	svg.text(centre, plotTop-12, centred, p.Title)
	svg.text(centre, plotBottom+38, centred, p.Unit)
	for _, tick := range p.Y.ticks {
		svg.add(`<path d="M%d %.1fH%d" stroke="#e0e0e0"/>`, plotLeft, y(tick), plotRight)
		svg.text(plotLeft-8, y(tick)+4, `text-anchor="end"`, Abbreviated(tick)+p.Y.unit)
	}
	free := 0.0 // where the last label ends
	for _, tick := range p.X {
		label := Abbreviated(tick)
		if half := letterWidth * float64(len(label)) / 2; x(tick)-half >= free {
			svg.text(x(tick), plotBottom+18, centred, label)
			free = x(tick) + half
		}
	}
	for i, name := range series {
		points := ""
		for j, value := range p.Lines[name] {
			points += fmt.Sprintf("%.1f,%.1f ", x(p.X[j]), y(value))
			svg.add(`<circle cx="%.1f" cy="%.1f" r="3" fill="%s"/>`, x(p.X[j]), y(value), colours[i])
		}
		if points != "" {
			svg.add(`<polyline points="%s" fill="none" stroke="%s" stroke-width="2"/>`, points, colours[i])
		}
	}
}

func shortened(text string, letters int) string {
	if utf8.RuneCountInString(text) <= letters {
		return text
	}
	return fmt.Sprintf("%.*s…", letters-1, text)
}

// Abbreviated writes thousands as k, from ten of them, and millions as M.
func Abbreviated(n float64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.4gM", n/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%.4gk", n/1e3)
	}
	return fmt.Sprintf("%.4g", n)
}
