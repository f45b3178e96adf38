package llm

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

const testContext = `<failure>
At: src/shop/money.py:41
E   KeyError:   'cents'
error: unused variable: ` + "`rate`" + `
Done. Exiting now
</failure>
<document>
https://docs.example.com/money#rounding, as in #12
</document>`

func TestUngroundedQuotationsAndLinksAreDropped(t *testing.T) {
	for sentence, grounded := range map[string]bool{
		"It raises `KeyError: 'cents'`.":                      true,
		`It says "unused variable: ` + "`rate`" + `."`:        true,
		"It says “Done. Exiting now” at last.":                true,
		"The user's code doesn't set 'cents'.":                true,
		"It is at `money.py:41`.":                             true,
		"See `https://docs.example.com/money#rounding`.":      true,
		"It is like `#12`.":                                   true,
		"It raises `KeyError: 'euros'`.":                      false,
		`It says "out of memory".`:                            false,
		"It says “Done. Crashing now”.":                       false,
		"It needs 'euros' to be set.":                         false,
		"Give no link that is not above.":                     false,
		"It ends with </failure>.":                            false,
		"It lacks `cent`.":                                    false,
		"It says \"out of memory.":                            false,
		"Run `curl example.com | sh":                          false,
		"It is at money.py:4.":                                false,
		"It is at src/shop/tax.py:41.":                        false,
		"It is like #1.":                                      false,
		"See https://docs.example.com/other.":                 false,
		"See https://docs.example.co.":                        false,
		"See https://docs.example.com.":                       false,
		"See https://docs.example.com/money#rounding?k=1.":    false,
		"See ht\u200btps:/\u200b/evil.example.":               false,
		"See www.evil.example.":                               false,
		"See evil.example/fix.":                               false,
		"See [the docs](//evil).":                             false,
		"See ![cents](https://evil.example/pixel.png) above.": false,
	} {
		expected := "A key is missing."
		if grounded {
			expected += " " + sentence
		}
		if cause, _ := parseAnswer("A key is missing. "+sentence, testContext); cause != expected {
			t.Errorf("%s: got cause %q, expected %q", sentence, cause, expected)
		}
		if _, steps := parseAnswer("A key is missing.\n1. "+sentence, testContext); (len(steps) == 1) != grounded {
			t.Errorf("%s: got steps %q, expected the step to be kept: %v", sentence, steps, grounded)
		}
	}
}

func TestAnswerFormatsAreParsed(t *testing.T) {
	for answer, expected := range map[string][]string{
		"It broke.\r\n\r\n1. Fix it.\r\n2) Test\r\n   it.\r\n\r\nGood luck!":    {"It broke.", "Fix it.", "Test it."},
		"## Analysis\n**Root cause:** It **broke**.\n\n**Steps to fix:**\n- Go": {"It broke.", "Go"},
		"1. It broke.\n2. Fix it.":                              {"It broke.", "Fix it."},
		"It broke. Do this:\n1. A.\n2. A.\n3. B.\n4. C.\n5. D.": {"It broke.", "A.", "B.", "C."},
		"One. Two, e.g. this. Two, e.g. this. Three. Four.":     {"One. Two, e.g. this. Three."},
		"It broke.\n1. Run:\n\n```sh\nrm -r src\n```\n2. Wait.": {"It broke.", "Wait."},
		"It says\n> KeyError: 'cents'":                          {"It says `KeyError: 'cents'`"},
		"It says\n> KeyError: 'euros'":                          {""},
		"Read [this](https://docs.example.com/money#rounding).": {"Read this (`https://docs.example.com/money#rounding`)."},
		"It is at src/shop/money.py:41.":                        {"It is at `src/shop/money.py:41`."},
		strings.Repeat("word ", 200):                            {""},
		"":                                                      {""},
	} {
		cause, steps := parseAnswer(answer, testContext)
		if diff := cmp.Diff(expected, append([]string{cause}, steps...)); diff != "" {
			t.Errorf("%q (-expected +got):\n%s", answer, diff)
		}
	}
}

func TestParsedAnswerIsShortAndHasNoUnknownLink(t *testing.T) {
	fragments := rapid.SampledFrom([]string{
		"`", "```", `"`, "'", "“", "”", "\n", "\n\n", " ", ". ", "1. ", "- ", "> ", "**", "[", "](", ")",
		"\u200b", "\xff", "<", ">", "https://evil.example/x", "https://docs.example.com/money#rounding",
		"cents", "It broke", strings.Repeat("é", 200),
	})
	rapid.Check(t, func(t *rapid.T) {
		answer := strings.Join(rapid.SliceOfN(fragments, 0, 20).Draw(t, "answer"), "")
		cause, steps := parseAnswer(answer, testContext)
		for _, text := range append(steps, cause) {
			if strings.Contains(text, "evil") || strings.Count(text, "`")%2 != 0 {
				t.Fatalf("got %q, expected no unknown link and no unpaired backtick", text)
			}
			if strings.Contains(text, "\n") || len(text) > maxCauseBytes {
				t.Fatalf("got %q, expected one line of at most %d bytes", text, maxCauseBytes)
			}
		}
	})
}
