package ltr

import "math"

// minHessian keeps a leaf's Newton step finite where the loss is flat.
const minHessian = 1e-3

// A treeBuilder grows trees leaf by leaf, always splitting the leaf that gains most.
type treeBuilder struct {
	Params
	columns        []binnedColumn
	rowDerivatives []derivatives
	// features are those that the current tree may split on.
	features       []int
	freeHistograms [][]histogram
}

type leaf struct {
	node  uint32
	depth int
	rows  []int32
	total rowTotals
	// low and high bound the value, so that monotone splits above stay monotone.
	low, high float64
	// histograms has one for each of the grower's features.
	histograms []histogram
	best       split
}

type split struct {
	gain         float64
	feature, bin int
	missingLeft  bool
	left         rowTotals
}

// growTree adds to m a tree fitted to rows, which it reorders.
func (g *treeBuilder) growTree(m *Model, rows []int32) {
	root := &leaf{node: uint32(len(m.nodes)), rows: rows, low: math.Inf(-1), high: math.Inf(1)}
	for _, row := range rows {
		root.total = root.total.plus(rowTotals{g.rowDerivatives[row], 1})
	}
	m.roots = append(m.roots, root.node)
	m.nodes = append(m.nodes, node{})
	root.histograms = g.buildHistograms(rows)
	g.findSplit(root)
	leaves := []*leaf{root}
	for len(leaves) < g.Leaves {
		bestIndex := 0
		for i, l := range leaves {
			if l.best.gain > leaves[bestIndex].best.gain {
				bestIndex = i
			}
		}
		if leaves[bestIndex].best.gain == 0 {
			break
		}
		left, right := g.splitLeaf(m, leaves[bestIndex])
		leaves[bestIndex] = left
		leaves = append(leaves, right)
	}
	for _, l := range leaves {
		m.nodes[l.node].value = float32(g.Rate * g.computeLeafValue(l, l.total))
		g.freeHistograms = append(g.freeHistograms, l.histograms)
	}
}

func (g *treeBuilder) buildHistograms(rows []int32) []histogram {
	var histograms []histogram
	if n := len(g.freeHistograms) - 1; n >= 0 {
		histograms = g.freeHistograms[n]
		g.freeHistograms = g.freeHistograms[:n]
	} else {
		histograms = make([]histogram, len(g.features))
	}
	for i, feature := range g.features {
		histograms[i].fill(&g.columns[feature], rows, g.rowDerivatives)
	}
	return histograms
}

// splitLeaf applies a leaf's best split, and returns the two new leaves.
func (g *treeBuilder) splitLeaf(m *Model, parent *leaf) (left, right *leaf) {
	s := parent.best
	c := &g.columns[s.feature]
	first := uint32(len(m.nodes))
	m.nodes[parent.node] = node{c.bounds[s.bin-1], first, uint16(s.feature), s.missingLeft}
	m.nodes = append(m.nodes, node{}, node{})

	rows := parent.rows
	n := 0
	for i, row := range rows {
		if bin := int(c.bins[row]); bin == missingBin && s.missingLeft || bin != missingBin && bin <= s.bin {
			rows[i] = rows[n]
			rows[n] = row
			n++
		}
	}
	left = &leaf{node: first, depth: parent.depth + 1, rows: rows[:n], total: s.left, low: parent.low, high: parent.high}
	right = &leaf{
		node:  first + 1,
		depth: left.depth,
		rows:  rows[n:],
		total: parent.total.minus(s.left),
		low:   parent.low,
		high:  parent.high,
	}
	middle := (g.computeLeafValue(parent, left.total) + g.computeLeafValue(parent, right.total)) / 2
	if direction := g.getConstraint(s.feature); direction > 0 {
		left.high = middle
		right.low = middle
	} else if direction < 0 {
		left.low = middle
		right.high = middle
	}

	// Only the smaller child's histograms are built. The other's are the parent's minus those.
	small := left
	large := right
	if len(large.rows) < len(small.rows) {
		small, large = large, small
	}
	small.histograms = g.buildHistograms(small.rows)
	large.histograms = parent.histograms
	for i, feature := range g.features {
		for bin := range len(g.columns[feature].bounds) + 1 {
			large.histograms[i][bin] = large.histograms[i][bin].minus(small.histograms[i][bin])
		}
	}
	g.findSplit(left)
	g.findSplit(right)
	return left, right
}

func (g *treeBuilder) findSplit(l *leaf) {
	if g.Depth > 0 && l.depth >= g.Depth || len(l.rows) < 2*g.MinRows {
		return
	}
	unsplit := g.computeLossReduction(l.total, g.computeLeafValue(l, l.total))
	for i, feature := range g.features {
		h := &l.histograms[i]
		var below rowTotals
		for bin := 1; bin <= len(g.columns[feature].bounds); bin++ {
			if h[bin].rowCount == 0 {
				continue
			}
			below = below.plus(h[bin])
			// If no training row has a missing value, missing values go to the larger child.
			defaultLeft := h[missingBin].rowCount == 0 && 2*below.rowCount > l.total.rowCount
			g.evaluateSplit(l, split{feature: feature, bin: bin, left: below, missingLeft: defaultLeft}, unsplit)
			if h[missingBin].rowCount > 0 {
				withMissing := below.plus(h[missingBin])
				g.evaluateSplit(l, split{feature: feature, bin: bin, left: withMissing, missingLeft: true}, unsplit)
			}
		}
	}
}

func (g *treeBuilder) evaluateSplit(l *leaf, s split, unsplit float64) {
	right := l.total.minus(s.left)
	if min(s.left.rowCount, right.rowCount) < g.MinRows || s.left.hessian < minHessian || right.hessian < minHessian {
		return
	}
	leftValue := g.computeLeafValue(l, s.left)
	rightValue := g.computeLeafValue(l, right)
	if float64(g.getConstraint(s.feature))*(rightValue-leftValue) < 0 {
		return
	}
	const roundingError = 1e-12
	s.gain = g.computeLossReduction(s.left, leftValue) + g.computeLossReduction(right, rightValue) - unsplit
	if s.gain > l.best.gain+roundingError {
		l.best = s
	}
}

// computeLeafValue is the Newton step for some rows of a leaf, within the leaf's bounds.
func (g *treeBuilder) computeLeafValue(l *leaf, t rowTotals) float64 {
	return min(max(-t.gradient/(max(t.hessian, minHessian)+g.L2), l.low), l.high)
}

// computeLossReduction returns the second-order estimate of the decrease in loss when the
// rows' scores change by value.
func (g *treeBuilder) computeLossReduction(t rowTotals, value float64) float64 {
	return -value * (t.gradient + value*(t.hessian+g.L2)/2)
}

func (g *treeBuilder) getConstraint(feature int) int8 {
	if feature < len(g.Monotone) {
		return g.Monotone[feature]
	}
	return 0
}
