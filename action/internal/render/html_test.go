package render_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"example.com/culprit/action/internal/render"
)

func TestHTMLContainsEscapedReport(t *testing.T) {
	r := newSampleReport()
	r.Failures[0].Excerpt = "expected <b>bold</b> & got <script>alert(1)</script>"
	page, err := render.HTML(r, "shop #3", "https://ci.example/job/shop/3/")
	if err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{
		`<a href="https://ci.example/job/shop/3/">shop #3</a>`,
		"1. <code>test_refund",
		"expected &lt;b&gt;bold&lt;/b&gt; &amp; got &lt;script&gt;",
	} {
		if !bytes.Contains(page, []byte(expected)) {
			t.Errorf("expected %q in\n%s", expected, page)
		}
	}
}

func TestHTMLEscapesUntrustedText(t *testing.T) {
	allowedElements := strings.Fields("html head meta title style body font " +
		"h2 h3 p ol ul li a hr pre code blockquote br details summary")
	allowedAttributes := strings.Fields("lang charset name content marginwidth marginheight face id href wrap")
	rapid.Check(t, func(t *rapid.T) {
		r := drawUntrustedReport(t)
		payloads := []string{`"><img src=x onerror=alert(1)>`, "</pre></title><script>", `" onclick="alert(1)`, "<!--"}
		payload := rapid.SampledFrom(payloads).Draw(t, "payload")
		urls := []string{"javascript:alert(1)", "data:text/html,x", "//ci.example", "https://ci.example/?" + payload}
		url := rapid.SampledFrom(urls).Draw(t, "url")
		for i := range r.Failures {
			f := &r.Failures[i]
			f.Headline = payload + f.Headline
			f.Excerpt = payload + f.Excerpt
			f.Verdict.Summary = payload
			f.Jobs = append(f.Jobs, f.Jobs[0])
			f.Jobs[0].Name = payload
			f.Jobs[0].URL = url
		}
		page, err := render.HTML(r, payload, url)
		if err != nil {
			t.Fatal(err)
		}
		document, err := html.Parse(bytes.NewReader(page))
		if err != nil {
			t.Fatal(err)
		}
		for node := range document.Descendants() {
			if node.Type == html.CommentNode ||
				(node.Type == html.ElementNode && !slices.Contains(allowedElements, node.Data)) {
				t.Fatalf("unexpected node %q in:\n%s", node.Data, page)
			}
			for _, a := range node.Attr {
				isUnsafeLink := a.Key == "href" && !strings.HasPrefix(a.Val, "https://") &&
					!strings.HasPrefix(a.Val, "#cause-")
				if isUnsafeLink || !slices.Contains(allowedAttributes, a.Key) {
					t.Fatalf("unexpected attribute %s=%q in:\n%s", a.Key, a.Val, page)
				}
			}
		}
	})
}
