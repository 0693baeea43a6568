package console

import (
	"fmt"
	"math"
	"strings"
)

// A plot is drawn in a box that is a unit wide for each second of the window, and plotHeight high.
const plotHeight = 100

type plot struct {
	Title, Now    string
	Top, Middle   string // the labels of the scale
	Line, Area    string // SVG paths
	Outages       string
	Width, Height float64
}

func newPlot(title string, samples []sample, value func(sample) float64, format func(float64) string) plot {
	p := plot{Title: title, Now: format(0), Width: window.Seconds(), Height: plotHeight}
	if len(samples) == 0 {
		return p
	}
	var highest float64
	for _, s := range samples {
		highest = max(highest, value(s))
	}
	top, last := roundUp(highest), samples[len(samples)-1]
	x := func(s sample) float64 { return p.Width - last.at.Sub(s.at).Seconds() }
	var line, outages strings.Builder
	for i, s := range samples {
		fmt.Fprintf(&line, " %.1f,%.1f", x(s), plotHeight*(1-value(s)/top))
		if s.outage && i > 0 {
			fmt.Fprintf(&outages, "M%.1f,0V%dH%.1fV0Z", x(samples[i-1]), plotHeight, x(s))
		}
	}
	p.Now, p.Top, p.Middle = format(value(last)), format(top), format(top/2)
	p.Line, p.Outages = "M"+line.String(), outages.String()
	p.Area = fmt.Sprintf("%sV%dH%.1fZ", p.Line, plotHeight, x(samples[0]))
	return p
}

// roundUp returns a top for the scale whose half is round too.
func roundUp(highest float64) float64 {
	if highest <= 0 {
		return 2
	}
	step := 2 * math.Pow(10, math.Floor(math.Log10(highest)))
	return step * math.Ceil(highest/step)
}
