package jenkinstest

import (
	"cmp"
	"html"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// linesPerPage is how much of a running build's log one request returns. Jenkins returns 10,000 lines.
const linesPerPage = 5

var htmlTagPattern = regexp.MustCompile(`<[^>]*>`)

// formatConsoleHTML marks up only the links to downstream builds.
func (b *Build) formatConsoleHTML() string {
	console := "Started by an SCM change\n"
	if b.Stages != nil {
		console += "[Pipeline] Start of Pipeline\n[Pipeline] node\n"
		console += "Running on " + cmp.Or(b.Agent, "agent") + " in /var/jenkins/workspace/shop\n"
		console += b.newFlowGraph().consoleHTML
	}
	if b.Stages != nil && !b.Running {
		console += "[Pipeline] End of Pipeline\n"
	}
	console += html.EscapeString(b.Output)
	if !b.Running {
		console += "Finished: " + b.Result + "\n"
	}
	return console
}

func stripHTML(markup string) string {
	return html.UnescapeString(htmlTagPattern.ReplaceAllString(markup, ""))
}

func writeText(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", "text/plain;charset=utf-8")
	_, _ = io.WriteString(w, text)
}

func (b *Build) serveProgressiveConsole(w http.ResponseWriter, r *http.Request) {
	offset, _ := strconv.Atoi(r.FormValue("start"))
	page := b.formatConsoleHTML()[offset:]
	if b.Running {
		lines := slices.Collect(strings.Lines(page))
		page = strings.Join(lines[:min(len(lines), linesPerPage)], "")
		w.Header().Set("X-More-Data", "true")
	}
	w.Header().Set("Content-Type", "text/html;charset=utf-8")
	w.Header().Set("X-Text-Size", strconv.Itoa(offset+len(page)))
	_, _ = io.WriteString(w, page)
}
