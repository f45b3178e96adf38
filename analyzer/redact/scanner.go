package redact

import (
	"slices"
	"sync"

	"example.com/culprit/analyzer/internal/phrase"
)

// A detector finds one kind of secret near its keywords, which match in any case.
type detector struct {
	keywords []string
	// detect returns the secrets near one occurrence of a keyword. Occurrences that
	// start before resumeOffset are skipped. To keep a scan linear, detect reads
	// only a bounded number of bytes outside the range that it skips.
	detect func(text string, keyword span) (secrets []span, resumeOffset int)
}

// A scanner runs detectors in one pass over a text.
type scanner struct {
	detectors []detector
	phrases   *phrase.Set
	// triggers has one element for each of phrases.
	triggers []trigger
}

type trigger struct {
	detectorIndex int
	keywordLength int
}

var loadScanner = sync.OnceValue(func() *scanner {
	detectors := slices.Concat(
		[]detector{newAssignmentDetector(), newCommandDetector(), newPipeDetector()},
		newUserinfoDetectors(),
		newTokenDetectors(),
		newGitleaksDetectors(),
	)
	decoder := newEscapeDetector(newScanner(detectors))
	return newScanner(append(detectors, decoder))
})

func newScanner(detectors []detector) *scanner {
	var phrases []string
	var triggers []trigger
	for index, d := range detectors {
		for _, keyword := range d.keywords {
			for _, expanded := range expandKeyword(keyword) {
				phrases = append(phrases, expanded)
				triggers = append(triggers, trigger{index, len(keyword)})
			}
		}
	}
	return &scanner{detectors: detectors, phrases: phrase.NewSet(phrases), triggers: triggers}
}

// expandKeyword returns phrases of at least [phrase.MinLength] bytes that match
// keyword at the start of a token.
func expandKeyword(keyword string) []string {
	if len(keyword) >= phrase.MinLength {
		return []string{keyword}
	}
	var phrases []string
	for _, c := range "abcdefghijklmnopqrstuvwxyz0123456789_-" {
		phrases = append(phrases, keyword+string(c))
	}
	return phrases
}

// findSecrets returns the secrets of text, which may overlap, in no particular order.
func (s *scanner) findSecrets(text string) []span {
	var secrets []span
	resumeOffsets := make([]int, len(s.detectors))
	phrase.VisitMatches(s.phrases, text, func(phraseIndex, offset int) bool {
		t := s.triggers[phraseIndex]
		if offset >= resumeOffsets[t.detectorIndex] {
			keyword := span{offset, offset + t.keywordLength}
			found, resumeOffset := s.detectors[t.detectorIndex].detect(text, keyword)
			secrets = append(secrets, found...)
			resumeOffsets[t.detectorIndex] = resumeOffset
		}
		return true
	})
	return secrets
}
