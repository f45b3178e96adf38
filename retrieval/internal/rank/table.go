package rank

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// missingValue marks a missing feature, as opposed to a value of 0.
var missingValue = float32(math.NaN())

func isMissing(x float32) bool { return x != x }

// A Table holds named features of one query's candidates. A signal that is
// missing for all of them has no column.
type Table struct {
	RowCount int
	Columns  map[string][]float32
}

func newTable(rows int) Table {
	return Table{RowCount: rows, Columns: map[string][]float32{}}
}

// addColumn computes a column and returns it.
func (t Table) addColumn(name string, value func(row int) float32) []float32 {
	column := make([]float32, t.RowCount)
	for row := range column {
		column[row] = value(row)
	}
	t.Columns[name] = column
	return column
}

// addConstant adds a feature of the query alone.
func (t Table) addConstant(name string, value float32) {
	t.addColumn(name, func(int) float32 { return value })
}

// addLead adds each row's margin over the best other row of a column, or over minimum if that is greater.
func (t Table) addLead(name string, minimum float32) {
	column := t.Columns[name]
	first := minimum
	second := minimum
	for _, x := range column {
		if x > first {
			second = first
			first = x
		} else if x > second {
			second = x
		}
	}
	t.addColumn(name+".lead", func(row int) float32 {
		if column[row] == first {
			return first - second
		}
		return column[row] - first
	})
}

// Select returns the rows of the named features, with NaN for those absent.
func (t Table) Select(names []string) [][]float32 {
	cells := slices.Repeat([]float32{missingValue}, t.RowCount*len(names))
	for columnIndex, name := range names {
		for row, x := range t.Columns[name] {
			cells[row*len(names)+columnIndex] = x
		}
	}
	return slices.Collect(slices.Chunk(cells, len(names)))
}

// ExcludeSignal returns the table as if a signal, such as "age", were missing.
func (t Table) ExcludeSignal(signal string) Table {
	t.Columns = maps.Clone(t.Columns)
	maps.DeleteFunc(t.Columns, func(name string, _ []float32) bool {
		return name == signal ||
			strings.HasPrefix(name, signal+".")
	})
	return t
}

// Subset returns a table of the given rows.
func (t Table) Subset(rows []int) Table {
	subset := newTable(len(rows))
	for name, column := range t.Columns {
		subset.addColumn(name, func(i int) float32 { return column[rows[i]] })
	}
	return subset
}

func log1p[T int | float32 | float64](x T) float32 { return float32(math.Log1p(float64(x))) }

// divideOrMissing returns part/whole, or missingValue if whole is 0.
func divideOrMissing(part, total float32) float32 {
	if total == 0 {
		return missingValue
	}
	return part / total
}

// addRank adds the reciprocal of each row's rank in a column.
func (t Table) addRank(name string) {
	column := t.Columns[name]
	sorted := slices.Sorted(slices.Values(column))
	t.addColumn(name+".rank", func(row int) float32 {
		if isMissing(column[row]) {
			return missingValue
		}
		below, _ := slices.BinarySearch(sorted, column[row])
		return 1 / float32(len(sorted)-below)
	})
}

// addEmpty adds a column of missing values for the caller to fill.
func (t Table) addEmpty(name string) []float32 {
	return t.addColumn(name, func(int) float32 { return missingValue })
}
