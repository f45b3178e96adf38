package trainer

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"example.com/culprit/retrieval/internal/trainrun"
)

// A template draws the curves, because plotting libraries load their fonts at
// every start of the program.
//
//go:embed plot.svg.tmpl
var plotTemplate string

// The size of a plot and the height of its panel, in pixels.
const plotWidth, plotHeight, panelHeight = 520, 180, 250

type panel struct {
	Title    string
	Top      int
	Min, Max trainrun.Point
	Lines    []line
}

type line struct {
	Name, Color, Points string
	Top                 int
}

// PlotCurves writes curves as an SVG image, with a panel for each metric.
func PlotCurves(w io.Writer, curves []trainrun.Curve) error {
	var panels []panel
	for _, c := range curves {
		if !slices.ContainsFunc(panels, func(p panel) bool { return p.Title == c.Metric }) {
			panelCurves := slices.DeleteFunc(slices.Clone(curves), func(other trainrun.Curve) bool {
				return other.Metric != c.Metric
			})
			panels = append(panels, newPanel(panelCurves, len(panels)*panelHeight))
		}
	}
	return template.Must(template.New("").Parse(plotTemplate)).Execute(w, map[string]any{
		"Panels": panels, "Height": len(panels) * panelHeight, "PlotWidth": plotWidth, "PlotHeight": plotHeight,
	})
}

func newPanel(curves []trainrun.Curve, top int) panel {
	p := panel{
		Title: curves[0].Metric,
		Top:   top,
		Min:   trainrun.Point{Step: math.Inf(1), Value: math.Inf(1)},
		Max:   trainrun.Point{Value: math.Inf(-1)},
	}
	for i := range curves {
		curves[i].Points = smoothCurve(curves[i].Points)
		for _, point := range curves[i].Points {
			p.Min = trainrun.Point{Step: min(p.Min.Step, point.Step), Value: min(p.Min.Value, point.Value)}
			p.Max = trainrun.Point{Step: max(p.Max.Step, point.Step), Value: max(p.Max.Value, point.Value)}
		}
	}
	colors := []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000"}
	for i, c := range curves {
		var points strings.Builder
		for _, point := range c.Points {
			x := plotWidth * (point.Step - p.Min.Step) / max(p.Max.Step-p.Min.Step, 1)
			y := plotHeight * (p.Max.Value - point.Value) / max(p.Max.Value-p.Min.Value, 1e-9)
			fmt.Fprintf(&points, "%.1f,%.1f ", x, y)
		}
		p.Lines = append(p.Lines, line{c.Name, colors[i%len(colors)], points.String(), 14 + 16*i})
	}
	return p
}

// smoothCurve averages a long curve down to about 100 points, because the loss of one batch is noisy.
func smoothCurve(points []trainrun.Point) []trainrun.Point {
	var means []trainrun.Point
	for window := range slices.Chunk(points, max(1, len(points)/100)) {
		mean := trainrun.Point{Step: window[len(window)-1].Step}
		for _, point := range window {
			mean.Value += point.Value / float64(len(window))
		}
		means = append(means, mean)
	}
	return means
}
