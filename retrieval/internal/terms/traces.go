package terms

import (
	"path"
	"strings"

	"example.com/culprit/analyzer"
)

// Traces are the terms of the failures in a text.
type Traces struct {
	Fingerprints []uint32 `json:"fingerprints,omitempty"`
	// Messages are the words and bigrams of the headlines.
	Messages []uint32 `json:"messages,omitempty"`
	Types    []uint32 `json:"types,omitempty"`
	Tests    []uint32 `json:"tests,omitempty"`
	// Frames has each failure's frames, innermost first.
	Frames [][]uint32 `json:"frames,omitempty"`
}

// Limits on the failures and frames that are kept.
const (
	maxFailures = 20
	maxFrames   = 30
)

// ExtractTraces returns the terms of failures.
func ExtractTraces(failures []analyzer.Failure) Traces {
	var t Traces
	for _, f := range failures[:min(len(failures), maxFailures)] {
		if f.Generic {
			continue
		}
		t.Fingerprints = append(t.Fingerprints, Hash(f.Fingerprint))
		headline := Tokenize(f.Headline)
		bigrams, _ := headline.Phrases()
		t.Messages = append(append(t.Messages, headline.Words()...), bigrams...)
		if f.ErrorType != "" {
			t.Types = append(t.Types, Hash("type "+f.ErrorType))
		}
		for _, test := range f.Tests {
			t.Tests = append(t.Tests, Hash("test "+test))
		}
		var frames []uint32
		for _, frame := range f.Frames[:min(len(f.Frames), maxFrames)] {
			// Directories and line numbers differ between machines and versions.
			file := path.Base(strings.ReplaceAll(frame.File, `\`, "/"))
			frames = append(frames, Hash(file+" "+frame.Function))
		}
		if frames != nil {
			t.Frames = append(t.Frames, frames)
		}
	}
	return t
}
