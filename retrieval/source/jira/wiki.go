package jira

import (
	"regexp"
	"strings"
)

var (
	wikiCode  = regexp.MustCompile(`\{(code|noformat)(?::([^}\n]*))?\}`)
	wikiNoise = regexp.MustCompile(`(?m)^(?:h[1-6]|bq)\. +|\{(?:color|panel|quote|anchor)(?::[^}\n]*)?\}|` +
		`![^!\s][^!\n]*\.(?i:png|jpe?g|gif)(?:\|[^!\n]*)?!`)
	wikiLink      = regexp.MustCompile(`\[([^\[\]|\n]+)\|(https?://[^\[\]|\s]+)(?:\|[^\[\]\n]*)?\]`)
	wikiMonospace = regexp.MustCompile(`\{\{([^{}\n]+)\}\}`)
)

// convertWikiMarkup converts wiki markup to text. Code is unchanged. Emphasis markers are
// kept, because the same characters occur in pasted stack traces.
func convertWikiMarkup(markup string) string {
	var out lineWriter
	markup = strings.ReplaceAll(markup, "\r\n", "\n")
	for {
		opening := wikiCode.FindStringSubmatch(markup)
		if opening == nil {
			out.WriteString(convertWikiProse(markup))
			return strings.TrimSpace(out.String())
		}
		prose, rest, _ := strings.Cut(markup, opening[0])
		// In Jira, an unclosed block extends to the end of the text.
		code, rest, _ := strings.Cut(rest, "{"+opening[1]+"}")
		out.WriteString(convertWikiProse(prose))
		out.endLine()
		out.WriteString(formatCodeBlock(parseWikiLanguage(opening[2]), code))
		markup = strings.TrimPrefix(rest, "\n")
	}
}

// parseWikiLanguage finds the language among parameters such as "title=A.java|java".
func parseWikiLanguage(parameters string) string {
	for parameter := range strings.SplitSeq(parameters, "|") {
		if language := strings.TrimPrefix(parameter, "language="); !strings.Contains(language, "=") {
			return language
		}
	}
	return ""
}

func convertWikiProse(markup string) string {
	text := wikiNoise.ReplaceAllString(markup, "")
	text = wikiLink.ReplaceAllString(text, "$1 ($2)")
	text = wikiMonospace.ReplaceAllString(text, "`$1`")
	return strings.NewReplacer(`\{`, "{", `\}`, "}", `\[`, "[", `\]`, "]").Replace(text)
}
