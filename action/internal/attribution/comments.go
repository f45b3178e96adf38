package attribution

import (
	"path"
	"regexp"
	"strings"

	"example.com/culprit/internal/lazy"
)

// maxLexedContext is how many lines before or after a hunk may delimit a comment that it lies in.
const maxLexedContext = 80

// stringExpression is matched so that a comment's delimiter within a string is skipped.
const stringExpression = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`

// The first group of each pattern is a comment or a docstring. A library of full lexers
// would add its initialization to every start of the program.
var (
	getSlashCommentPattern = lazy.Regexp(`(//.*|/\*(?s:.*?)\*/)|` + "`[^`]*`|" + stringExpression)
	getHashCommentPattern  = lazy.Regexp(`(?m)(#.*|^[ \t]*r?(?s:""".*?"""|'''.*?'''))|(?s:""".*?""")|` +
		stringExpression)
	// getDirectivePattern matches the comments that a compiler or a checker reads.
	getDirectivePattern = lazy.Regexp(`^(?:#!|//\w+:|(?://+|/\*+|#) *(?:@ts-|<reference|\+build|eslint|type:|mypy:|pragma|(?i:noqa|nolint)))`)

	slashCommentExtensions = newWordSet(strings.Fields(
		".c .cc .cjs .cpp .cs .cts .dart .go .gradle .groovy .h .hpp .java .js .jsx .kt .kts .mjs .mts .php .rs " +
			".scala .swift .ts .tsx"))
	hashCommentExtensions = newWordSet(strings.Fields(".bash .cfg .cmake .ex .exs .pl .py .pyi .r .rb .sh " +
		".toml .yaml .yml"))
)

// getCommentPattern returns nil for a language whose comments are not known.
func getCommentPattern(filePath string) *regexp.Regexp {
	switch extension := path.Ext(filePath); {
	case slashCommentExtensions[extension]:
		return getSlashCommentPattern()
	case hashCommentExtensions[extension]:
		return getHashCommentPattern()
	}
	return nil
}

// findCommentLines returns the numbers of the lines around file's hunks that hold only comments.
func findCommentLines(file *changedFile) map[int]bool {
	pattern := getCommentPattern(file.Path)
	isComment := map[int]bool{}
	for _, hunk := range file.hunks {
		if pattern == nil || len(hunk.Lines) == 0 {
			continue
		}
		first := min(hunk.Lines[0].Number, len(file.content)+1)
		last := min(hunk.Lines[len(hunk.Lines)-1].Number, len(file.content))
		start, end := file.outline.findBoundaries(first, last, maxLexedContext)
		lines := file.content[start-1 : end]
		code := strings.Split(eraseComments(pattern, strings.Join(lines, "\n")), "\n")
		for i, line := range lines {
			isComment[start+i] = strings.TrimSpace(code[i]) == "" && strings.TrimSpace(line) != ""
		}
	}
	return isComment
}

// eraseComments replaces the comments of source by spaces, and keeps their line breaks.
func eraseComments(pattern *regexp.Regexp, source string) string {
	erased := []byte(source)
	for _, match := range pattern.FindAllStringSubmatchIndex(source, -1) {
		for i := match[2]; i < match[3]; i++ {
			if erased[i] != '\n' {
				erased[i] = ' '
			}
		}
	}
	return string(erased)
}
