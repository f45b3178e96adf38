package comment

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/culprit/action/internal/report"
	"example.com/culprit/internal/githubapi"
	"example.com/culprit/retrieval"
)

const (
	// maxMarkerSize is the share of the comment that the marker may take.
	maxMarkerSize = 24 << 10
	// maxDecodedSize bounds what a tampered marker can expand to.
	maxDecodedSize = 16 << 20
	// markerPrefix ends with the version of the format.
	markerPrefix = githubapi.CommentMarker + " 1 "
	// unhashedKeyPrefix opens the key of an unlisted workflow in a marker without the field "unlisted".
	unhashedKeyPrefix = "0 build of "
)

// A marker is the comment's hidden first line. If it cannot be decoded, the comment is
// rebuilt from the runs.
type marker struct {
	Outcome Outcome `json:"outcome"`
	Digest  string  `json:"digest"`
	// Revisions are oldest first. Unlike the state they cannot be rebuilt.
	Revisions []revision `json:"answers,omitempty"`
	State
}

// hashStatusKey returns the key of an unlisted workflow, whose name may be private.
func hashStatusKey(name string) string {
	return fmt.Sprintf("unlisted %.8x", sha256.Sum256([]byte(name)))
}

// encodeMarker fits m within maxMarkerSize: whole, or else without traces, or else
// without its oldest reports, which the next run then reads again.
func encodeMarker(m marker) string {
	m.State = m.mapFailures(func(f *report.Failure) {
		f.Matches = slices.DeleteFunc(slices.Clone(f.Matches), func(match retrieval.Match) bool { return !match.Confident })
	})
	line := compressMarker(m)
	if len(line) > maxMarkerSize {
		m.State = m.mapFailures(func(f *report.Failure) { f.Trace = "" })
		line = compressMarker(m)
	}
	for _, status := range m.listStatuses() {
		if len(line) <= maxMarkerSize {
			break
		}
		if status.needsPass() {
			// Another CI service cannot read it again, and must not take it for resolved.
			m.Statuses[status.Key] = status.toAwaited()
		} else {
			delete(m.Statuses, status.Key)
		}
		line = compressMarker(m)
	}
	return line
}

func compressMarker(m marker) string {
	var compressed bytes.Buffer
	// None of these can fail: the level is valid, the types are plain, and the writer is a buffer.
	compressor, _ := flate.NewWriter(&compressed, flate.BestCompression)
	_ = json.NewEncoder(compressor).Encode(m)
	_ = compressor.Close()
	return markerPrefix + base64.StdEncoding.EncodeToString(compressed.Bytes()) + " -->\n"
}

// decodeMarker returns the zero marker if that of body is invalid.
func decodeMarker(body string) marker {
	encoded, _, _ := strings.Cut(strings.TrimPrefix(body, markerPrefix), " ")
	decompressor := flate.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	var m marker
	if err := json.NewDecoder(io.LimitReader(decompressor, maxDecodedSize)).Decode(&m); err != nil {
		return marker{}
	}
	for key, status := range m.Statuses {
		if status.Key != key {
			return marker{}
		}
	}
	m.State = migrateState(m.State)
	return m
}

// migrateState sets the fields that some stored markers encode only in their text.
func migrateState(stored State) State {
	migrated := stored.mapFailures(func(f *report.Failure) {
		f.IsPlaceholder = f.IsPlaceholder || (f.Generic && strings.HasPrefix(f.Headline, report.PlaceholderPrefix))
	})
	for _, status := range migrated.listStatuses() {
		if name, isUnhashed := strings.CutPrefix(status.Key, unhashedKeyPrefix); isUnhashed {
			delete(migrated.Statuses, status.Key)
			status.Key = hashStatusKey(name)
			status.IsUnlisted = true
			migrated.Statuses[status.Key] = status
		}
	}
	return migrated
}

// isSettled reports whether the comment has nothing left to say about a head without failures.
func (m *marker) isSettled(head string) bool {
	hasWarning := slices.ContainsFunc(m.listStatuses(), func(s WorkflowStatus) bool { return len(s.PassedOnRetry) > 0 })
	return m.Outcome == OutcomeResolved && (!hasWarning || m.Head == head)
}

func stripMarker(body string) string {
	_, text, _ := strings.Cut(body, "\n")
	return strings.TrimSpace(text)
}
