package steps

import (
	"iter"
	"slices"

	"example.com/culprit/analyzer/internal/logscan"
	"example.com/culprit/analyzer/internal/normalize"
)

const (
	// MaxDroppedBytes bounds the text that a step stores of the lines that the sampler dropped.
	MaxDroppedBytes = 8 << 20
	// maxTemplateBytes bounds the total length of the Text of a step's DroppedTemplates.
	maxTemplateBytes = 8 << 20
	chunkSize        = 64 << 10
)

// DroppedLines records the lines that the sampler removed from a step. Most
// steps pass, so the lines are only copied here, and read if the step failed.
type DroppedLines struct {
	// Templates has one entry for each template of the lines that have an error keyword.
	Templates map[TemplateHash]*DroppedTemplate
	// TemplatesTruncated is set when a template is missing from Templates.
	TemplatesTruncated bool
	// TextTruncated is set when a line was cut short or MaxDroppedBytes was reached. Blocks then yields nothing.
	TextTruncated bool

	templateBytes int
	// chunks hold lines that each end in LF. They are never reallocated.
	chunks [][]byte
}

// A DroppedTemplate stands for the dropped lines that have one template.
type DroppedTemplate struct {
	// Text and Role are those of the first line.
	Text string
	Role logscan.Role
	// Varies is set when the lines are not all equal after normalization.
	Varies bool
}

// Blocks yields the text of the lines, many lines at a time.
func (step *DroppedLines) Blocks() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, chunk := range step.chunks {
			if !yield(string(chunk)) {
				return
			}
		}
	}
}

// reset empties d and keeps its buffers.
func (step *DroppedLines) reset() {
	clear(step.Templates)
	*step = DroppedLines{Templates: step.Templates, chunks: step.chunks[:0]}
}

func (step *DroppedLines) add(e *lineEntry, text []byte) {
	if e.hasKeyword {
		step.addTemplate(e, text)
	}
	last := len(step.chunks) - 1
	needsChunk := last < 0 || len(step.chunks[last])+len(text) >= chunkSize
	if e.truncated || needsChunk && len(step.chunks)*chunkSize >= MaxDroppedBytes {
		step.TextTruncated = true
		step.chunks = step.chunks[:0]
	}
	if step.TextTruncated {
		return
	}
	if needsChunk {
		last++
		// A chunk beyond the length is left from an earlier step.
		step.chunks = slices.Grow(step.chunks, 1)[:last+1]
		step.chunks[last] = slices.Grow(step.chunks[last][:0], chunkSize)
	}
	step.chunks[last] = append(append(step.chunks[last], text...), '\n')
}

func (step *DroppedLines) addTemplate(e *lineEntry, text []byte) {
	if template := step.Templates[e.template]; template != nil {
		if !template.Varies && template.Text != string(text) {
			first := normalize.Line(template.Text, normalize.Message)
			template.Varies = first != normalize.Line(string(text), normalize.Message)
		}
		return
	}
	if step.templateBytes > maxTemplateBytes {
		step.TemplatesTruncated = true
		return
	}
	if step.Templates == nil {
		step.Templates = map[TemplateHash]*DroppedTemplate{}
	}
	step.Templates[e.template] = &DroppedTemplate{Text: string(text), Role: e.role}
	step.templateBytes += len(text)
}
