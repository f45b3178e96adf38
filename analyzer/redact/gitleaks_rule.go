package redact

import (
	"regexp"
	"slices"
	"strings"
)

// A gitleaksRule describes one vendor's secret. Its exported fields are gitleaks'.
type gitleaksRule struct {
	ID          string
	Regex       string
	Path        string
	SecretGroup int
	// Entropy is the value that a secret must exceed, in bits per byte.
	Entropy    float64
	Keywords   []string
	Allowlists []*allowlist

	// pattern compiles Regex on first use: most texts need few of the 200 rules.
	pattern func() *regexp.Regexp
}

// searchRadius is the minimum number of bytes that are searched on each side of a keyword in a long line.
const searchRadius = 4096

func (r *gitleaksRule) detect(text string, keyword span) (secrets []span, resumeOffset int) {
	selectWindow := selectTokenWindow
	if r.matchesAssignment() {
		selectWindow = selectAssignmentWindow
	}
	window, ok := selectWindow(text, keyword)
	if !ok {
		return nil, keyword.start
	}
	resumeOffset = window.end
	if byteAt(text, window.end) != '\n' {
		// The window may end inside a secret, so the next one overlaps it.
		resumeOffset -= min(window.length()/2, searchRadius)
	}
	return r.findInWindow(text, window), resumeOffset
}

// namePrefixPattern starts the rules that match "name = value".
const namePrefixPattern = `[\w.-]{0,50}?`

// compile omits namePrefixPattern. An optional prefix of an unanchored expression
// cannot change which values match, and it makes a search several times slower.
func (r *gitleaksRule) compile() *regexp.Regexp {
	return regexp.MustCompile(strings.ReplaceAll(r.Regex, namePrefixPattern, ""))
}

// matchesAssignment reports whether the rule matches "name = value" with a keyword in the name.
func (r *gitleaksRule) matchesAssignment() bool {
	return strings.HasPrefix(strings.TrimPrefix(r.Regex, "(?i)"), namePrefixPattern)
}

// selectAssignmentWindow returns the text from keyword to the end of the value
// that is assigned to it. It returns false if that value cannot be a secret.
func selectAssignmentWindow(text string, keyword span) (window span, ok bool) {
	const maxSuffixLength, minValueLength = 32, 10
	text = truncate(text, keyword.end+searchRadius)
	separator := strings.IndexAny(truncate(text[keyword.end:], maxSuffixLength), "=>:|,")
	if separator < 0 {
		return span{}, false
	}
	valueStart := skipWhile(text, keyword.end+separator, func(c byte) bool {
		return isSpace(c) || isQuote(c) || isOneOf(c, "=>:|,")
	})
	valueEnd := findWordEnd(text, valueStart)
	// Some rules match a few bytes before their keyword.
	return span{max(0, keyword.start-maxSuffixLength), valueEnd}, valueEnd-valueStart >= minValueLength
}

// selectTokenWindow returns the part of the line around keyword. It returns false
// for a short keyword that does not start a token, which avoids most searches.
func selectTokenWindow(text string, keyword span) (window span, ok bool) {
	const maxShortKeywordLength, minTokenLength = 3, 16
	if keyword.length() <= maxShortKeywordLength {
		minEnd := keyword.end + minTokenLength
		if findWordEnd(truncate(text, minEnd), keyword.end) < minEnd || continuesLowerCaseWord(text, keyword.start) {
			return span{}, false
		}
	}
	start := max(0, keyword.start-searchRadius)
	start += strings.LastIndexByte(text[start:keyword.start], '\n') + 1
	// Twice the radius lets the following keywords share this search.
	end := min(len(text), keyword.end+2*searchRadius)
	if lineLength := strings.IndexByte(text[keyword.end:end], '\n'); lineLength >= 0 {
		end = keyword.end + lineLength
	}
	return span{start, end}, true
}

func continuesLowerCaseWord(text string, offset int) bool {
	return isLower(byteAt(text, offset-1)) && isLower(text[offset]) && !isEscapedSpace(text, offset-2)
}

// terminatorReplacer turns punctuation into the terminators that the rules expect
// after a token. It preserves offsets.
var terminatorReplacer = strings.NewReplacer(
	")", " ", "]", " ", "}", " ", "<", " ", ",", ";", "&", ";", `\"`, `""`,
	". ", "; ", ".\r", ";\r",
)

func (r *gitleaksRule) findInWindow(text string, window span) []span {
	text = terminatorReplacer.Replace(window.slice(text) + " ")
	var secrets []span
	for _, groups := range r.pattern().FindAllStringSubmatchIndex(text[:window.length()], -1) {
		secret := r.selectSecretGroup(groups)
		if r.isSecret(secret.slice(text), text[groups[0]:groups[1]]) {
			secrets = append(secrets, span{window.start + secret.start, window.start + secret.end})
		}
	}
	return secrets
}

// selectSecretGroup returns SecretGroup, or else the first group that matched, or else the whole match.
func (r *gitleaksRule) selectSecretGroup(groups []int) span {
	for i := 2 * max(r.SecretGroup, 1); i < len(groups); i += 2 {
		if groups[i+1] > groups[i] {
			return span{groups[i], groups[i+1]}
		}
	}
	return span{groups[0], groups[1]}
}

func (r *gitleaksRule) isSecret(secret, match string) bool {
	if r.Entropy > 0 && computeEntropy(secret) <= r.Entropy {
		return false
	}
	return !slices.ContainsFunc(r.Allowlists, func(a *allowlist) bool { return a.allows(secret, match) })
}
