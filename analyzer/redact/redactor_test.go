package redact

import (
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const (
	lowerLetters  = "abcdefghijklmnopqrstuvwxyz"
	alphanumerics = lowerLetters + "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
)

var (
	randomTextPattern = regexp.MustCompile(`\{(\d+)\}`)
	secretPattern     = regexp.MustCompile(`«[^»]*»`)
	markerRemover     = strings.NewReplacer("«", "", "»", "")
)

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func generateText(random *rand.Rand, alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

// readCases returns the cases of a file in testdata, whose header describes the format.
func readCases(tb testing.TB, name string) []string {
	tb.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	random := newRandom()
	var cases []string
	for line := range strings.SplitSeq(string(content), "\n") {
		if line == "" || strings.HasPrefix(line, "# ") {
			continue
		}
		line = secretPattern.ReplaceAllStringFunc(line, func(secret string) string {
			return randomTextPattern.ReplaceAllStringFunc(secret, func(placeholder string) string {
				length, _ := strconv.Atoi(strings.Trim(placeholder, "{}"))
				return generateText(random, alphanumerics, length)
			})
		})
		cases = append(cases, strings.ReplaceAll(line, "⏎", "\n"))
	}
	if len(cases) == 0 {
		tb.Fatalf("%s has no cases", name)
	}
	return cases
}

// assertMasked checks that exactly the text in «» is masked, and that a second redaction changes nothing.
func assertMasked(t *testing.T, redactor *Redactor, marked string) {
	t.Helper()
	text := markerRemover.Replace(marked)
	expected := secretPattern.ReplaceAllString(marked, Mask)
	if actual := redactor.Redact(text); actual != expected {
		t.Errorf("Redact(%.300q) = %.300q, expected %.300q", text, actual, expected)
	} else if actual := redactor.Redact(expected); actual != expected {
		t.Errorf("Redact(%.300q) = %.300q, expected no change", expected, actual)
	}
}

func TestRedactCases(t *testing.T) {
	contexts := map[string]*strings.Replacer{
		"alone":         strings.NewReplacer("\x01", "", "\x02", ""),
		"between lines": strings.NewReplacer("\x01", "first line\n", "\x02", "\n"+strings.Repeat("last line ", 100)),
		"CRLF":          strings.NewReplacer("\x01", "first line\r\n", "\x02", "\r\nlast line", "\n", "\r\n"),
	}
	for _, file := range []string{"secrets.txt", "not_secrets.txt"} {
		for name, context := range contexts {
			t.Run(file+"/"+name, func(t *testing.T) {
				for _, marked := range readCases(t, file) {
					assertMasked(t, New(), context.Replace("\x01"+marked+"\x02"))
				}
			})
		}
	}
}

func TestRedactNormalizesText(t *testing.T) {
	body := generateText(newRandom(), alphanumerics, 36)
	for text, expected := range map[string]string{
		"using \x1b[31mghp_" + body[:10] + "\x1b[0m" + body[10:]: "using " + Mask,
		"Authorization:\u00a0Bearer\u00a0hunter2":                "Authorization: Bearer " + Mask,
	} {
		if actual := New().Redact(text); actual != expected {
			t.Errorf("Redact(%q) = %q, expected %q", text, actual, expected)
		}
	}
}

func TestCustomPatterns(t *testing.T) {
	redactor := New(regexp.MustCompile(`\b[A-Z]{8}\b`), regexp.MustCompile(`\w+\.corp\.example\.com`))
	assertMasked(t, redactor, "order «QXKZPLMW» failed\non «db7.corp.example.com» with password=«hunter2»")

	const text, expected = "QXKZPLMW password=hunter2", Mask + " password=hunter2"
	if actual := redactor.RedactCustom(text); actual != expected {
		t.Errorf("RedactCustom(%q) = %q, expected %q", text, actual, expected)
	}
}

func TestRedactLongValues(t *testing.T) {
	secret := "«" + generateText(newRandom(), alphanumerics, 10*maxProbeLength) + "»"
	for _, template := range []string{
		"token=@ next", `{"token": "@"}`, "<token>@</token>", "Authorization: Bearer @", "map[Token:[@]]",
		"Cookie: a=@; b=@", `api_keys: ["@", "@"]`, "password: |\n  @\n  @", "ghs_@",
	} {
		marked := strings.ReplaceAll(template, "@", secret)
		assertMasked(t, New(), strings.Replace(marked, "ghs_«", "«ghs_", 1))
	}
}

// repeatedKeywords are inputs on which a detector without a resume offset takes quadratic time.
var repeatedKeywords = []string{
	"token= ", "token=$", "key=", "key:'", "token", "curl -u ", "mysql ", "http://a@ ", "://a:", "@tcp(", "ghs_", "sk1",
	"%3D", "<token>", "cookie:a=;", "Authorization: Digest a=", "key=['a',", "auth: |\n ", "travis=", "--key ", `\`,
}

func TestRedactAmongRepeatedKeywords(t *testing.T) {
	token := "npm_" + generateText(newRandom(), alphanumerics, 36)
	for _, keyword := range repeatedKeywords {
		for _, count := range []int{0, 511, 512, 1024, 10_000} {
			secrets := " postgres://ci:hunter2@db.example.com " + token + " password=hunter2 "
			actual := New().Redact(strings.Repeat(keyword, count) + secrets + strings.Repeat(keyword, 1000))
			if strings.Contains(actual, "hunter2") || strings.Contains(actual, token) {
				t.Errorf("a secret after %d repetitions of %q is not masked", count, keyword)
			}
		}
	}
}

func BenchmarkRedact(b *testing.B) {
	const line = "They access the API with a key, as https://example.com/docs/auth says: see TestToken at api.go:12.\n"
	text := strings.Repeat(line, 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		New().Redact(text)
	}
}

func BenchmarkRedactRepeatedKeywords(b *testing.B) {
	for _, keyword := range repeatedKeywords {
		for _, size := range []int{100_000, 1_000_000} {
			text := strings.Repeat(keyword, size/len(keyword))
			b.Run(keyword+"/"+strconv.Itoa(size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					New().Redact(text)
				}
			})
		}
	}
}
