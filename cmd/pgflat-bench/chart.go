package main

import (
	"bytes"
	"fmt"
	"math"
	"time"
)

// The layout of a chart, in pixels.
const (
	panelWidth, chartHeight = 440, 360
	plotLeft, plotRight     = 70, panelWidth - 30
	plotTop, plotBottom     = 70, chartHeight - 50
)

// colours has one for each of exactEngines. People with any common colour blindness tell them apart.
var colours = []string{"#d55e00", "#0072b2", "#009e73", "#999999"}

// A logScale places values between two coordinates.
type logScale struct{ least, most, from, to float64 }

func (s logScale) at(value float64) float64 {
	return s.from + (s.to-s.from)*math.Log(value/s.least)/math.Log(s.most/s.least)
}

// chart draws sweeps side by side as SVG, on one logarithmic axis of time.
func chart(sweeps ...sweep) []byte {
	y := logScale{math.Inf(1), 0, plotBottom, plotTop}
	for _, s := range sweeps {
		for _, times := range s.times {
			for _, t := range times {
				exponent := math.Log10(inMilliseconds(t))
				y.least, y.most = min(y.least, math.Pow(10, math.Floor(exponent))), max(y.most, math.Pow(10, math.Floor(exponent)+1))
			}
		}
	}
	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12" text-anchor="middle">`+"\n",
		panelWidth*len(sweeps), chartHeight)
	svg.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	fmt.Fprintf(&svg, `<text x="%d" y="24" font-size="14" text-anchor="start">Time for an exact cosine top 10; lower is better</text>`+"\n", plotLeft)
	for i, name := range exactEngines {
		if len(sweeps[0].times[name]) > 0 {
			fmt.Fprintf(&svg, `<text x="%d" y="24" font-weight="bold" fill="%s">● %s</text>`+"\n", panelWidth+plotLeft+30+95*i, colours[i], name)
		}
	}
	for i, s := range sweeps {
		fmt.Fprintf(&svg, `<g transform="translate(%d)">`+"\n", i*panelWidth)
		s.draw(&svg, y)
		svg.WriteString("</g>\n")
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}

func (s sweep) draw(svg *bytes.Buffer, y logScale) {
	x := logScale{float64(s.sizes[0]), float64(s.sizes[len(s.sizes)-1]), plotLeft, plotRight}
	label := func(x, y float64, anchor, text string) {
		fmt.Fprintf(svg, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`+"\n", x, y, anchor, text)
	}
	label((plotLeft+plotRight)/2, plotTop-12, "middle", s.title)
	label((plotLeft+plotRight)/2, plotBottom+38, "middle", s.unit)
	for ms := y.least; ms < 2*y.most; ms *= 10 {
		fmt.Fprintf(svg, `<path d="M%d %.1fH%d" stroke="#e0e0e0"/>`+"\n", plotLeft, y.at(ms), plotRight)
		label(plotLeft-8, y.at(ms)+4, "end", abbreviated(ms)+" ms")
	}
	for _, size := range s.sizes {
		label(x.at(float64(size)), plotBottom+18, "middle", abbreviated(float64(size)))
	}
	for i, name := range exactEngines {
		points := ""
		for j, t := range s.times[name] {
			cx, cy := x.at(float64(s.sizes[j])), y.at(inMilliseconds(t))
			points += fmt.Sprintf("%.1f,%.1f ", cx, cy)
			fmt.Fprintf(svg, `<circle cx="%.1f" cy="%.1f" r="3" fill="%s"/>`+"\n", cx, cy, colours[i])
		}
		fmt.Fprintf(svg, `<polyline points="%s" fill="none" stroke="%s" stroke-width="2"/>`+"\n", points, colours[i])
	}
}

func inMilliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func abbreviated(n float64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.4gM", n/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%.4gk", n/1e3)
	}
	return fmt.Sprintf("%.4g", n)
}
