package render

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// Sanitize makes untrusted text safe to print. It removes what could move a
// terminal's cursor or reorder what the reader sees, and breaks up what a CI
// runner would take for a command: "::" opening a line, and "##[" anywhere.
func Sanitize(s string) string {
	s = strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case unicode.In(r, unicode.Zl, unicode.Zp):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Cf):
			return -1
		}
		return r
	}, s)
	lines := strings.Split(strings.ReplaceAll(s, "##[", "## ["), "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			lines[i] = strings.Replace(line, "::", ": :", 1)
		}
	}
	return strings.Join(lines, "\n")
}

// Line makes s one sanitized line of at most limit bytes and an ellipsis.
func Line(s string, limit int) string {
	return truncate(strings.Join(strings.Fields(Sanitize(s)), " "), limit)
}

// truncate cuts between words where it can.
func truncate(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	end := strings.LastIndexAny(s[:limit+1], " \t")
	if end <= 0 || strings.TrimSpace(s[:end]) == "" {
		end = limit
	}
	return strings.ToValidUTF8(s[:end], "") + "…"
}

// zeroWidthSpace is a zero-width space. GitHub finds mentions and references after it has
// undone backslash escapes, so only a character between the parts stops them.
const zeroWidthSpace = "\u200b"

var referencePattern = regexp.MustCompile(`(?i)[@#]|gh-|:/|www`)

// escapeProse escapes untrusted text for use within a line of Markdown.
func escapeProse(s string, limit int) string {
	var b strings.Builder
	s = referencePattern.ReplaceAllString(Line(s, limit), "${0}"+zeroWidthSpace)
	for i, r := range s {
		switch {
		case r == '_' && i > 0 && i+1 < len(s) && isAlphanumeric(s[i-1]) && isAlphanumeric(s[i+1]):
			b.WriteRune(r) // within a word it marks nothing
		case r == '<':
			b.WriteString("&lt;")
		case r == '&':
			b.WriteString("&amp;")
		case strings.ContainsRune("\\`*_[]~$|!", r):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isAlphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// formatCodeSpan puts untrusted text in a code span, where nothing is a link or a mention.
func formatCodeSpan(s string, limit int) string {
	s = Line(s, limit)
	if s == "" {
		return ""
	}
	ticks := makeFence(s, 1)
	if len(ticks) > 1 {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// formatCodeBlock puts untrusted lines in a code block that none of them can close.
func formatCodeBlock(lines []string) string {
	text := strings.Join(lines, "\n")
	fence := makeFence(text, 3)
	return fence + "\n" + text + "\n" + fence + "\n"
}

// makeFence returns a run of them that is longer than any in s.
func makeFence(s string, minLength int) string {
	run := 0
	for _, r := range s {
		run++
		if r != '`' {
			run = 0
		}
		minLength = max(minLength, run+1)
	}
	return strings.Repeat("`", minLength)
}

var issuePathPattern = regexp.MustCompile(`^(/[^/]+/[^/]+)/(issues|pull|discussions)/(\d+)`)

// formatLink joins a label, already escaped, to an untrusted URL. Anything but a
// web URL leaves the label unlinked.
func formatLink(label, rawURL string) string {
	u, ok := parseWebURL(rawURL)
	if !ok {
		return label
	}
	avoidBacklink(u)
	var target strings.Builder
	for _, b := range []byte(u.String()) {
		if b <= ' ' || b > '~' || strings.IndexByte("()<>[]\\`", b) >= 0 {
			fmt.Fprintf(&target, "%%%02X", b)
		} else {
			target.WriteByte(b)
		}
	}
	return "[" + label + "](" + target.String() + ")"
}

func parseWebURL(rawURL string) (*url.URL, bool) {
	u, err := url.Parse(rawURL)
	return u, err == nil && u.Host != "" && u.User == nil && (u.Scheme == "https" || u.Scheme == "http")
}

// avoidBacklink rewrites the URL of an issue so that GitHub does not
// record the comment on it. Only github.com has a redirecting host; elsewhere
// the link searches for the number.
func avoidBacklink(u *url.URL) {
	parts := issuePathPattern.FindStringSubmatch(u.Path)
	switch host := strings.TrimPrefix(strings.ToLower(u.Hostname()), "www."); {
	case parts == nil || host == "redirect.github.com":
	case host == "github.com":
		u.Host = "redirect.github.com"
	default:
		u.Path = parts[1] + "/" + strings.Replace(parts[2], "pull", "pulls", 1)
		u.RawPath = ""
		u.Fragment = ""
		u.RawQuery = "q=" + parts[3]
	}
}
