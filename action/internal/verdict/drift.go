package verdict

import (
	"fmt"
	"slices"
	"strings"

	"example.com/culprit/action/internal/attribution"
	"example.com/culprit/action/internal/environment"
	"example.com/culprit/action/internal/report"
)

// maxNamedDrift bounds the version differences that a sentence names.
const maxNamedDrift = 3

// findDrift returns the versions that differ from the baseline without the change naming them.
func (c *classifier) findDrift() []environment.Drift {
	return slices.DeleteFunc(slices.Clone(c.Drift), func(drift environment.Drift) bool {
		return c.change.ChangesPackage(drift.Name)
	})
}

// isImplicated reports whether the failure names the package, or has a frame in it.
func (c *classifier) isImplicated(drift environment.Drift) bool {
	return attribution.ImplicatesPackage(&c.Failure.Failure, drift.Name)
}

// scoreDrift is highest for a package that the failure names, then for a toolchain, and
// lowest for the runner's image, which changes every week.
func (c *classifier) scoreDrift(drift environment.Drift) int {
	switch {
	case c.isImplicated(drift):
		return 3
	case drift.Name == environment.RunnerImage:
		return 0
	case drift.IsPlatform:
		return 2
	}
	return 1
}

func (c *classifier) buildDriftEvidence() []report.Evidence {
	drifts := c.findDrift()
	if len(drifts) == 0 {
		return nil
	}
	slices.SortStableFunc(drifts, func(a, b environment.Drift) int { return c.scoreDrift(b) - c.scoreDrift(a) })
	var named []string
	for _, drift := range drifts[:min(len(drifts), maxNamedDrift)] {
		named = append(named, fmt.Sprintf("%s %s → %s", drift.Name, drift.From, drift.To))
	}
	list := strings.Join(named, ", ")
	if omittedCount := len(drifts) - len(named); omittedCount > 0 {
		list += fmt.Sprintf(" and %d more", omittedCount)
	}
	// A changed manifest or workflow can alter a version that it does not name.
	if !c.isDiffIncomplete() && len(c.Diff.Files) > 0 && !c.change.ChangesManifest() {
		list += ", not changed by " + c.describeChange()
	}
	evidence := report.NewEvidence("Since the %s: "+list+".", "last passing log", c.DriftURL)
	evidence.QuotesLog = true
	return []report.Evidence{evidence}
}
