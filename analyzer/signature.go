package analyzer

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"example.com/culprit/analyzer/internal/normalize"
	"example.com/culprit/analyzer/internal/steps"
	"example.com/culprit/analyzer/redact"
)

// A signatureBuilder collects the text that identifies an item.
type signatureBuilder struct {
	normalized []byte
	// original is the same text before normalization, which could hide a secret from the redactor.
	original  strings.Builder
	truncated bool
}

func (b *signatureBuilder) addText(text string, level normalize.Level) {
	b.normalized = append(normalize.Append(b.normalized, text, level), '\n')
	b.original.WriteString(text)
	b.original.WriteByte('\n')
}

func (b *signatureBuilder) addLine(line *steps.Line, level normalize.Level) {
	b.addText(line.Text+line.Overflow, level)
	b.truncated = b.truncated || line.Truncated
}

// addSource adds the wrapper's prefix, which names the package or service that printed line.
func (b *signatureBuilder) addSource(line *steps.Line) {
	// BuildKit's "#12" numbers steps in the order that they start.
	b.addText(strings.TrimLeft(line.Source, "#"+digits), normalize.TestName)
}

// build returns "" if part of the text is unknown or is a secret.
func (b *signatureBuilder) build(redactor *redact.Redactor) string {
	if b.truncated || hasSecret(b.original.String(), redactor) {
		return ""
	}
	return hashText(b.normalized)
}

func hasSecret(text string, redactor *redact.Redactor) bool {
	return strings.Contains(text, redact.Mask) || strings.Contains(redactor.Redact(text), redact.Mask)
}

func hashText(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// digestOutput returns a signature of step.Lines[start:] in which the order of
// the lines does not matter. If start is 0, it also covers the script and the
// dropped lines. It returns "" if part of that text is unknown or is a secret.
func digestOutput(step *steps.Step, start int, redactor *redact.Redactor) string {
	digest := outputDigest{redactor: redactor}
	var keptLines []string
	for i := start; i < len(step.Lines); i++ {
		line := &step.Lines[i]
		if line.Truncated || strings.Contains(line.Text, redact.Mask) {
			return ""
		}
		keptLines = append(keptLines, line.RawText)
	}
	if start == 0 {
		if step.Dropped.TextTruncated {
			return ""
		}
		digest.addText(step.Title + "\n" + strings.Join(step.Script, "\n"))
		for block := range step.Dropped.Blocks() {
			digest.addText(block)
		}
	}
	digest.addText(strings.Join(keptLines, "\n"))
	if digest.hasSecret {
		return ""
	}
	return hashText(strconv.AppendUint([]byte("output "), digest.sum, 16))
}

// An outputDigest sums the hashes of normalized lines.
type outputDigest struct {
	redactor  *redact.Redactor
	sum       uint64
	hasSecret bool
	buffer    []byte
}

func (d *outputDigest) addText(text string) {
	d.hasSecret = d.hasSecret || hasSecret(text, d.redactor)
	if d.hasSecret {
		return
	}
	for line := range strings.Lines(text) {
		d.buffer = normalize.Append(d.buffer[:0], line, normalize.Output)
		if len(d.buffer) > 0 {
			d.sum += xxhash.Sum64(d.buffer)
		}
	}
}
