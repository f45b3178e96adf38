package steps

import (
	"bytes"
	"sync"

	"example.com/culprit/analyzer/internal/logscan"
	"example.com/culprit/analyzer/internal/phrase"
)

const (
	// tailLines at the end of a step are always kept.
	tailLines = 400
	// linesBefore and linesAfter are the context that is kept around a line with an error keyword.
	linesBefore = 20
	linesAfter  = 50
	// maxRepeats bounds the keyword lines with one template that are kept.
	maxRepeats = 25
	// A failed test's line is kept up to maxTestRepeats times, with only linesAfterRepeat lines of context.
	maxTestRepeats   = 1000
	linesAfterRepeat = 3
	// keptLinesAtEachEnd bounds what is kept before the tail: the first lines and the last.
	keptLinesAtEachEnd = 2000
	maxTemplates       = 1 << 16
	// A step is searched for keywords only when this much is pending, so a short step that
	// passes costs only the copy.
	batchLines = 4000
	batchBytes = 512 << 10
	// maxOverflowBytes bounds the total that a step stores of the ends of long lines.
	maxOverflowBytes = 4 << 20
	// A step of more than preallocationThreshold lines gets buffers for a whole batch.
	preallocationThreshold = 100
)

// loadErrorKeywords returns the phrases that the lines of an error report are likely to
// contain. Nearby lines are kept too, so the list need not be complete.
var loadErrorKeywords = sync.OnceValue(func() *phrase.Set {
	return phrase.NewSet([]string{
		"error", "err!", "fail", "fatal", "panic", "exception", "traceback", "assert", "abort", "killed",
		"not ok", "not found", "no such", "cannot", "could not", "unable to", "denied", "timed out",
		"undefined ref", "segmentation", "data race", "sanitizer", "would reformat", "vulnerab", "_____ ",
		".py:", ".go:", ".ts:", ".js:", ".rb:", ".md:", "diff --git", "✗", "✖", "✕", "●", "❌",
	})
})

// A lineSampler holds a step's lines in bounded memory: its tail, and the context of lines with error keywords.
type lineSampler struct {
	text    []byte
	entries []lineEntry
	// The first sampledCount entries have been sampled, and the first searchedCount searched for keywords.
	sampledCount, searchedCount int
	// pendingBytes counts the bytes added since the last call of sample.
	pendingBytes int
	lineCount    int
	// templateCounts counts the keyword lines of each template.
	templateCounts map[TemplateHash]int
	dropped        DroppedLines
	overflowBytes  int
}

// A lineEntry locates a line in lineSampler.text: its timestamp, its text, then its overflow.
type lineEntry struct {
	start, timestampEnd, textEnd, end int32
	role                              logscan.Role
	keep, truncated                   bool
	// hasKeyword marks a line with an error keyword. template is set only for those.
	hasKeyword      bool
	template        TemplateHash
	number, ordinal int
	context         *Context
}

func (s *lineSampler) isEmpty() bool { return s.lineCount == 0 }

func (s *lineSampler) reset() {
	s.dropped.reset()
	*s = lineSampler{text: s.text[:0], entries: s.entries[:0], dropped: s.dropped}
}

func (s *lineSampler) add(line *logscan.Line, context *Context) {
	start := len(s.text)
	if s.lineCount == preallocationThreshold && cap(s.text) < batchBytes {
		// Preallocate: unwritten pages cost nothing, and incremental growth would copy.
		s.text = append(make([]byte, 0, batchBytes+batchBytes/2), s.text...)
		s.entries = append(make([]lineEntry, 0, 2*batchLines), s.entries...)
	}
	s.text = append(append(s.text, line.Timestamp...), line.Text...)
	// Filled in place, which is several times faster than copying a literal.
	s.entries = append(s.entries, lineEntry{})
	e := &s.entries[len(s.entries)-1]
	e.start = int32(start)
	e.timestampEnd = int32(start + len(line.Timestamp))
	e.end = int32(len(s.text))
	e.role = line.Role
	e.number = line.Number
	e.ordinal = s.lineCount
	e.context = context
	e.textEnd = e.end
	if len(line.Overflow) > 0 || line.Truncated {
		s.addOverflow(e, line)
	}
	s.lineCount++
	s.pendingBytes += len(s.text) - start
	if len(s.entries)-s.sampledCount > batchLines || s.pendingBytes > batchBytes {
		s.sample()
	}
}

// addOverflow appends the end of a long line to e, the last entry, within maxOverflowBytes.
func (s *lineSampler) addOverflow(e *lineEntry, line *logscan.Line) {
	s.overflowBytes += len(line.Overflow)
	e.truncated = line.Truncated || s.overflowBytes > maxOverflowBytes
	if !e.truncated {
		s.text = append(s.text, line.Overflow...)
		e.end = int32(len(s.text))
	}
}

// sample drops the lines before the tail that are not near an error keyword.
func (s *lineSampler) sample() {
	tail := len(s.entries) - tailLines
	if tail <= s.sampledCount {
		return
	}
	s.markKeywordContext(tail + linesBefore)
	kept := s.sampledCount
	for i := s.sampledCount; i < tail; i++ {
		if e := &s.entries[i]; e.keep {
			s.entries[kept] = *e
			kept++
		} else {
			s.drop(e)
		}
	}
	moved := s.sampledCount
	if kept > 2*keptLinesAtEachEnd {
		for i := keptLinesAtEachEnd; i < kept-keptLinesAtEachEnd; i++ {
			s.drop(&s.entries[i])
		}
		copy(s.entries[keptLinesAtEachEnd:], s.entries[kept-keptLinesAtEachEnd:kept])
		kept = 2 * keptLinesAtEachEnd
		moved = min(moved, keptLinesAtEachEnd)
	}
	s.entries = append(s.entries[:kept], s.entries[tail:]...)
	s.sampledCount = kept
	s.searchedCount = kept + linesBefore
	s.pendingBytes = 0
	s.compact(moved)
}

func (s *lineSampler) drop(e *lineEntry) { s.dropped.add(e, s.text[e.timestampEnd:e.end]) }

// markKeywordContext marks the context of each keyword line before end as kept.
func (s *lineSampler) markKeywordContext(end int) {
	if s.templateCounts == nil {
		s.templateCounts = map[TemplateHash]int{}
	}
	set := loadErrorKeywords()
	marked := s.sampledCount
	for i := s.searchedCount; i < end; i++ {
		e := &s.entries[i]
		text := s.text[e.timestampEnd:e.textEnd]
		if e.role != logscan.Error && !phrase.ContainsAny(set, text) {
			continue
		}
		hash := HashTemplate(text)
		e.hasKeyword = true
		e.template = hash
		repeats := s.templateCounts[hash]
		if repeats > 0 || len(s.templateCounts) < maxTemplates {
			s.templateCounts[hash] = repeats + 1
		}
		from, to := i-linesBefore, i+linesAfter
		if repeats >= maxRepeats {
			// Tests with numbered names share a template, and each must still be listed.
			isFailedTest := bytes.Contains(text, []byte("FAIL")) || bytes.HasPrefix(text, []byte("not ok"))
			if repeats >= maxTestRepeats || !isFailedTest {
				continue
			}
			from = i
			to = i + linesAfterRepeat
		}
		for marked = max(marked, from); marked <= to; marked++ {
			s.entries[marked].keep = true
		}
	}
}

// compact closes the gaps in the text, from the entry at first on.
func (s *lineSampler) compact(first int) {
	var end int32
	if first > 0 {
		end = s.entries[first-1].end
	}
	for i := first; i < len(s.entries); i++ {
		e := &s.entries[i]
		copy(s.text[end:], s.text[e.start:e.end])
		shift := e.start - end
		e.start = end
		e.timestampEnd -= shift
		e.end -= shift
		e.textEnd -= shift
		end = e.end
	}
	s.text = s.text[:end]
}

// finish returns the kept lines, and the number of dropped keyword lines of each template.
func (s *lineSampler) finish() (lines []Line, droppedCounts map[TemplateHash]int) {
	s.sample()
	text := string(s.text)
	lines = make([]Line, len(s.entries))
	for i, e := range s.entries {
		lines[i] = Line{
			Number: e.number, Ordinal: e.ordinal, Role: e.role, Context: e.context,
			Timestamp: text[e.start:e.timestampEnd], Text: text[e.timestampEnd:e.textEnd],
			Overflow: text[e.textEnd:e.end], RawText: text[e.timestampEnd:e.end],
			Truncated: e.truncated,
		}
		lines[i].Template = HashTemplate(lines[i].Text)
		if i < s.searchedCount && s.templateCounts[lines[i].Template] > 0 {
			s.templateCounts[lines[i].Template]--
		}
	}
	return lines, s.templateCounts
}
