package docs

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	st "example.com/culprit/internal/sourcetest"
)

// formatSections returns "anchor | title | text" for each section. A ´ stands for a backtick.
func formatSections(name, text string) []string {
	var lines []string
	for _, s := range buildSections(getParser(name)(strings.ReplaceAll(text, "´", "`")), name) {
		lines = append(lines, strings.ReplaceAll(s.anchor+" | "+s.title+" | "+s.text, "`", "´"))
	}
	return lines
}

func TestMarkdown(t *testing.T) {
	st.AssertEqual(t, formatSections("a.md", `---
title: "Build guide"
---
Opening.

# Building
## What's ´npm ci´ for? [See *here*](https://example.com) &amp; <kbd>there</kbd> ##
´´´sh
# not a heading
´´´
> # quoted

Café_au-lait 🚀
and more
---
    # indented code
### Errors
one
### Errors
two
### Errors 1
three
`), []string{
		" | Build guide | Opening.",
		"whats-npm-ci-for-see-here--there | Build guide › Building › What's npm ci for? See here & there | " +
			"´´´sh\n# not a heading\n´´´\n> # quoted",
		"café_au-lait--and-more | Build guide › Building › Café_au-lait 🚀 and more |     # indented code",
		"errors | Build guide › Café_au-lait 🚀 and more › Errors | one",
		"errors-1 | Build guide › Café_au-lait 🚀 and more › Errors | two",
		"errors-1-1 | Build guide › Café_au-lait 🚀 and more › Errors 1 | three",
	})
}

func TestTagsInAMarkdownHeading(t *testing.T) {
	st.AssertEqual(t, formatSections("a.md", "# <img src=logo.png> Tool<h1>\ntext"), []string{"-tool | Tool | text"})
}

func TestRestructuredText(t *testing.T) {
	st.AssertEqual(t, formatSections("a.rst", `========
 Manual
========

Example::

    Not a title
    ===========

.. _install:

Using :func:´setup´ and ´´pip´´
===============================
text

----

=====  =====
table  row
=====  =====

Deeper
~~~~~~
more
`), []string{
		"manual | Manual | Example::\n\n    Not a title\n    ===========",
		"using-setup-and-pip | Manual › Using setup and pip | text\n\n----\n\n=====  =====\ntable  row\n=====  =====",
		"deeper | Manual › Using setup and pip › Deeper | more",
	})
}

func TestAsciiDoc(t *testing.T) {
	st.AssertEqual(t, formatSections("a.adoc", "= Manual\nintro\n\n== Run ´make´ ==\n----\n== "+
		"listing\n----\n====\nexample\n====\n=== Fails\nwhy\n"), []string{
		"manual | Manual | intro",
		"run-make | Manual › Run make | ----\n== listing\n----\n====\nexample\n====",
		"fails | Manual › Run make › Fails | why",
	})
}

func TestHTML(t *testing.T) {
	st.AssertEqual(t, formatSections("a.html", `<html><head><title>Manual</title><script>let a = "<h1>"</script></head>
<body><nav><nav><h1>Menu</h1></nav>Home</nav><p>Opening   &amp;
<b>bold</b>.</p>
<section id="install"><h2>Install<a href="#install">¶</a></h2>
<pre>$ make
  <span>error</span>: no</pre></section>
<h3>No id</h3><table><tr><td>a</td><td>b</td></tr></table>
<h3 id="own">Own <a id="inner">id</a></h3>text<footer>Copyright</footer>`), []string{
		" | Manual | Opening & bold.",
		"install | Manual › Install | $ make\n  error: no",
		"L7 | Manual › Install › No id | a b",
		"own | Manual › Install › Own id | text",
	})
}

func TestPlainText(t *testing.T) {
	st.AssertEqual(t, formatSections("a.txt", "opening\n\nProxies\n-------\nset it\n"),
		[]string{" | a.txt | opening", "L3 | Proxies | set it"})
}

func TestNoWordIsLostAndNoSlugRepeats(t *testing.T) {
	pieces := []string{
		"word", "word\n", "\n", "\n\n", " ", "\t", "# ", "## ", "== ", "====\n", "----\n", "```\n", "> ", "- ", "1. ",
		"::",
		"<h1>", "</h1>", "<h2>", "</h2>", "<pre>", "</p>", "*", "é",
	}
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"a.md", "a.rst", "a.adoc", "a.html", "a.txt"}).Draw(t, "name")
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "pieces"), "")
		blocks := getParser(name)(text)
		words := 0
		for _, p := range blocks {
			words += strings.Count(p.heading+" "+p.text, "word")
		}
		if expected := strings.Count(text, "word"); words != expected {
			t.Fatalf("got %d words in %+v, expected %d", words, blocks, expected)
		}
		seen := map[string]bool{}
		for _, s := range buildSections(blocks, name) {
			if seen[s.slug] {
				t.Fatalf("got slug %q twice, expected unique slugs", s.slug)
			}
			seen[s.slug] = true
		}
	})
}

// BenchmarkPathologicalInput parses files that take a naive parser superlinear time.
func BenchmarkPathologicalInput(b *testing.B) {
	for name, unit := range map[string]string{
		"quotes.md": ">", "lists.md": "- ", "brackets.md": "[a](", "repeats.md": "# a\nb\n",
		"marked.md": "# " + strings.Repeat("*a[", 160) + "\n",
		"deep.md":   strings.Repeat("- ", 100) + "a\n" + strings.Repeat("\n", 1000), "nested.html": "<div>",
		"titles.rst": "a\n==\n\n", "blocks.adoc": "----\n",
	} {
		text := strings.Repeat(unit, maxSampleFileBytes/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				buildSections(getParser(name)(text), name)
			}
		})
	}
}

func TestFrontMatterWithTrailingWhitespace(t *testing.T) {
	st.AssertEqual(t, formatSections("a.md", "--- \ntitle: Guide  \n---\t\nText.\n"),
		formatSections("a.md", "---\ntitle: Guide\n---\nText.\n"))
	st.AssertEqual(t, len(formatSections("a.md", "---\ntitle: Guide\n---")), 0)
}
