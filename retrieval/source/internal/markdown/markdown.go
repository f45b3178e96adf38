// Package markdown finds the structure of untrusted Markdown in linear time.
package markdown

import (
	"bytes"
	"iter"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// maxDepth limits the block quotes and lists opened on one line. The parser's time is quadratic in it.
const maxDepth = 256

// Blocks yields the blocks of source in order, including those in lists and excluding
// those in block quotes. Inline content is not parsed. Text that is nested too deeply has
// no blocks.
func Blocks(source []byte) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		if isTooDeep(source) {
			return
		}
		root := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(source))
		walkBlocks(root, yield)
	}
}

func walkBlocks(parent ast.Node, yield func(ast.Node) bool) bool {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if node.Type() == ast.TypeBlock && node.Kind() != ast.KindBlockquote &&
			(!yield(node) || !walkBlocks(node, yield)) {
			return false
		}
	}
	return true
}

// isTooDeep reports whether parsing would take more than linear time. The parser takes one
// step for each open block on each line.
func isTooDeep(source []byte) bool {
	openBlocks := 0
	stepCount := 0
	afterBlank := false
	for line := range bytes.Lines(source) {
		blank := len(bytes.TrimSpace(line)) == 0
		if !blank {
			// Without a blank line before it, a line may continue a deeper paragraph.
			if depth := estimateDepth(line); afterBlank || depth > openBlocks {
				openBlocks = depth
			}
		}
		stepCount += openBlocks
		afterBlank = blank
		if openBlocks > maxDepth || stepCount > 2*len(source)+maxDepth*maxDepth {
			return true
		}
	}
	return false
}

// estimateDepth returns an upper bound on the nesting depth of a line.
func estimateDepth(line []byte) int {
	prefix := line[:len(line)-len(bytes.TrimLeft(line, " \t>-*+.)0123456789"))]
	// A thematic break opens no block: a list needs whitespace, and a block quote a ">".
	return bytes.Count(prefix, []byte(">")) + bytes.Count(prefix, []byte(" ")) + 2*bytes.Count(prefix, []byte("\t"))
}
