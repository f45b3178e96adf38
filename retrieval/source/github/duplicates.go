package github

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"

	"example.com/culprit/internal/githubapi"
	"example.com/culprit/internal/quota"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/source/internal/markdown"
)

// resolveClosures sets the original of each issue in numbers, which were closed with
// GitHub's "Close as duplicate". Issues that cannot be queried are unchanged.
func (t *permissionChecker) resolveClosures(ctx context.Context, docs map[int]*retrieval.Document, numbers []int) error {
	for batch := range slices.Chunk(numbers, githubapi.ClosuresPerQuery) {
		if t.client.GetQuota(ctx).Check(t.priority, 1) != nil {
			return quota.ErrReserve
		}
		closures, err := t.client.Repository(t.name).QueryClosures(ctx, batch)
		if err != nil {
			return err
		}
		for _, closure := range closures {
			if doc := docs[closure.Number]; doc != nil {
				doc.DuplicateOf = ""
				if closure.Original != 0 && t.isClosedByMaintainer(ctx, closure) {
					doc.DuplicateOf = t.formatID(closure.Original)
				}
			}
		}
	}
	return nil
}

// isClosedByMaintainer reports whether a maintainer closed an issue. Only a maintainer can
// close another user's issue, but authors can close their own.
func (t *permissionChecker) isClosedByMaintainer(ctx context.Context, c githubapi.Closure) bool {
	return isMaintainer(c.Association) || c.Closer != "" && (c.Closer != c.Author || t.hasWriteAccess(ctx, c.Closer))
}

// findOriginal returns the number of the issue that a maintainer last named as
// the original of a closed one, or 0.
func (r repository) findOriginal(doc *retrieval.Document) int {
	if doc.State != "closed" {
		return 0
	}
	for _, comment := range slices.Backward(doc.Comments) {
		if !comment.Trusted {
			continue
		}
		name, number := parseDuplicateMark(comment.Text)
		if number != 0 && (name == "" || strings.EqualFold(name, r.name)) {
			return number
		}
	}
	return 0
}

// duplicateSentence matches a plain statement, and not "possibly a duplicate of #1" or
// "not a duplicate of #1". It captures the repository, if any, the number, and the rest of
// the sentence.
var duplicateSentence = regexp.MustCompile(`(?im)(?:^|[.!,;] +)` +
	`(?:(?:closing|closed|marking|marked)(?: this| it)?(?: issue| one)? as |` +
	`(?:this|it)(?: issue| one)?(?: is|'s) )?(?:an? )?` +
	`(?:duplicate of|dupe? of|duplicates):? +(?:issue )?` +
	`(?:https?://[^/\s]+/)?([\w.-]+/[\w.-]+)?(?:#|/issues/|/pull/)(\d+)\b([^.!\n]*)`)

// parseDuplicateMark finds "Duplicate of #12" outside quotations and code blocks.
func parseDuplicateMark(text string) (repository string, number int) {
	if !strings.Contains(text, "dup") && !strings.Contains(text, "Dup") && !strings.Contains(text, "DUP") {
		return "", 0
	}
	source := []byte(text)
	for node := range markdown.Blocks(source) {
		if node.Kind() != ast.KindParagraph {
			continue
		}
		match := duplicateSentence.FindStringSubmatch(string(node.Lines().Value(source)))
		if match != nil && !strings.Contains(match[3], "?") {
			number, _ = strconv.Atoi(match[2])
			return match[1], number
		}
	}
	return "", 0
}
