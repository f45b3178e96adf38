package files

import (
	"testing"

	"github.com/mholt/archives"

	"example.com/culprit/action/internal/ci"
)

func TestBaselineOpener(t *testing.T) {
	run := createZip(member{"0_lint.txt", "L"}, member{"1_test.txt", "T"}, member{"screen.png", pngImage})
	for _, test := range []struct {
		name, input, jobName, expected string
		expectedDissimilar             bool
	}{
		{"compressed log", compressText(archives.Xz{}, "X"), "test", "X", false},
		{"archive of one log", createTar(member{"main.log", "M"}), "test", "M", false},
		{"log with the job's name", run, "test", "T", false},
		{"no log with the job's name", run, "docs", "L\nT\n", true},
	} {
		t.Run(test.name, func(t *testing.T) {
			jobs := []ci.Job{{Name: test.jobName}, {Name: test.jobName}}
			openBaseline := NewBaselineOpener(writeFile(t, test.input))
			for _, job := range jobs {
				baseline, err := openBaseline(t.Context(), &job)
				if got, err := readAndClose(baseline, err); got != test.expected || err != nil {
					t.Errorf("got %q and error %v, expected %q", got, err, test.expected)
				}
				if baseline.IsDissimilar != test.expectedDissimilar {
					t.Errorf("got IsDissimilar=%v, expected %v", baseline.IsDissimilar, test.expectedDissimilar)
				}
			}
		})
	}
}
