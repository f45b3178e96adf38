package eval

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestMeasures(t *testing.T) {
	many := strings.Fields("1 2 3 4 5 6 7 8 9 10 a")
	for name, test := range map[string]struct {
		ids      []string
		relevant map[string]float64
		k        int
		expected StageMetrics
	}{
		"first": {
			[]string{"a", "x"},
			map[string]float64{"a": 1},
			1,
			StageMetrics{MRR: 1, Top1: 1, Top3: 1, Top10: 1, Recall: 1, NDCG: 1},
		},
		"none":     {nil, map[string]float64{"a": 1}, 5, StageMetrics{}},
		"eleventh": {many, map[string]float64{"a": 1}, 11, StageMetrics{Recall: 1}},
		"graded": {[]string{"x", "b", "a"}, map[string]float64{"a": 2, "b": 1}, 2, StageMetrics{
			MRR: 0.5, Top3: 1, Top10: 1, Recall: 0.5, NDCG: (1/math.Log2(3) + 2.0/2) / (2 + 1/math.Log2(3)),
		}},
	} {
		var got StageMetrics
		got.addQuery(test.ids, test.relevant, test.k, 1)
		if diff := cmp.Diff(test.expected, got, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
			t.Errorf("%s (-expected +got):\n%s", name, diff)
		}
	}
}

func TestLabels(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.tsv")
	read := func(content string) (map[string]map[string]float64, error) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		labels := map[string]map[string]float64{}
		return labels, readLabels(path, labels)
	}
	expected := map[string]map[string]float64{"q 1": {"a": 1, "b": 2}}
	for _, content := range []string{
		"query-id\tcorpus-id\tscore\nq 1\ta\t1\nq 1\tb\t2\nq2\ta\t0\n",
		"\ufeffq 1\ta\t1\r\n\r\nq 1\tb\t2",
		"\"q 1\"\t\"a\"\t\"1.0\"\t\n \n\"q 1\"\t\"b\"\t2 \n",
	} {
		if got, err := read(content); err != nil || !cmp.Equal(got, expected) {
			t.Errorf("%q: got %v and error %v, expected %v", content, got, err, expected)
		}
	}
	for _, bad := range []string{"q a 1", "q\tb\tinf", "q\tb\tNaN"} {
		if _, err := read("q\ta\t1\n" + bad); err == nil || !strings.Contains(err.Error(), "test.tsv:2") {
			t.Errorf("%q: got error %v, expected one at test.tsv:2", bad, err)
		}
	}
}
