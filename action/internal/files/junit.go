package files

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/culprit/action/internal/ci"
)

// NewReportSource yields the JUnit XML reports whose paths match pattern, or is nil if
// pattern is empty. The reports in an archive are its .xml entries.
func NewReportSource(pattern string) ci.ReportSource {
	if pattern == "" {
		return nil
	}
	return func(context.Context) iter.Seq2[ci.TestReport, error] {
		return func(yield func(ci.TestReport, error) bool) {
			paths, err := doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
			switch {
			case err != nil:
				yield(ci.TestReport{}, fmt.Errorf("test report pattern %q: %w", pattern, err))
			case len(paths) == 0:
				yield(ci.TestReport{}, fmt.Errorf("no test report matches %s", pattern))
			}
			for _, filePath := range paths {
				if !yieldReports(filePath, yield) {
					return
				}
			}
		}
	}
}

// yieldReports returns false once yield has.
func yieldReports(filePath string, yield func(ci.TestReport, error) bool) bool {
	entries, readErr := readReports(filePath)
	for _, e := range entries {
		content, err := e.open()
		if err != nil {
			readErr = errors.Join(readErr, fmt.Errorf("%s: %w", e.describePath(filePath), err))
			continue
		}
		shouldContinue := yield(ci.TestReport{Name: e.describePath(filePath), Content: content}, nil)
		content.Close()
		if !shouldContinue {
			return false
		}
	}
	return readErr == nil || yield(ci.TestReport{}, readErr)
}

func readReports(filePath string) ([]entry, error) {
	entries, err := readPath(filePath, defaultLimits)
	reports := slices.DeleteFunc(entries, func(e entry) bool { return e.inArchive && !hasXMLExtension(e.path) })
	if err == nil && len(reports) == 0 {
		err = fmt.Errorf("archive %s contains no .xml file", filePath)
	}
	return reports, err
}

// hasXMLExtension also accepts a compressed file, such as report.xml.gz.
func hasXMLExtension(entryPath string) bool {
	extensions := strings.Split(strings.ToLower(path.Base(entryPath)), ".")[1:]
	return slices.Contains(extensions, "xml")
}
