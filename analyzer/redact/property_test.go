package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

var (
	credentialNames = []string{
		"password", "db passwd", "admin pwd", "smtp pass", "client secret", "access token", "api key",
		"secret access key", "private key", "registry credentials", "key passphrase", "auth token prod",
		"redis auth", "session id", "request signature",
	}
	assignmentTemplates = []string{
		"KEY=VALUE", "export KEY='VALUE'", "run KEY=VALUE next=1", "KEY: VALUE", "  KEY = VALUE", `KEY = "VALUE"`,
		`{"KEY":"VALUE","next":1}`, `"{\"KEY\": \"VALUE\"}"`, "{'KEY': b'VALUE'}", "[('KEY', 'VALUE')]",
		`{:KEY=>"VALUE"}`, "{User:ci KEY:VALUE Port:1}", "Config(KEY=VALUE, port=1)", `Config { KEY: Some("VALUE") }`,
		"Server=db;KEY=VALUE;Port=1", "deploy --KEY VALUE --prod", "deploy --KEY=VALUE", `["--KEY", "VALUE"]`,
		"<KEY>VALUE</KEY>", `<server KEY="VALUE"/>`, `{"name": "KEY", "value": "VALUE"}`,
		"postgres://app:VALUE@db.example.com/shop", "app:VALUE@tcp(db:3306)/shop", "mysql -pVALUE shop",
	}
)

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// generateKey returns a credential name in snake, kebab, upper or camel case.
func generateKey(random *rand.Rand) string {
	words := strings.Fields(pick(random, credentialNames))
	snakeCase := strings.Join(words, "_")
	camelCase := words[0]
	for _, word := range words[1:] {
		camelCase += strings.ToUpper(word[:1]) + word[1:]
	}
	return pick(random, []string{snakeCase, strings.Join(words, "-"), strings.ToUpper(snakeCase), camelCase})
}

// generateSecret returns a value of low or high entropy. Punctuation is never
// first or last, where an unquoted value cannot be told from the syntax around it.
func generateSecret(random *rand.Rand) string {
	alphabet := pick(random, []string{"a", "ab", "0123456789", "0123456789abcdef", lowerLetters, alphanumerics})
	secret := generateText(random, alphabet, 8+random.IntN(40))
	if random.IntN(2) == 0 {
		return secret
	}
	return secret[:6] + generateText(random, "!#$%&*+,-/:;=?@^_|~", 1) + secret[6:]
}

func TestRedactAnyKeyAndValueInAnySyntax(t *testing.T) {
	random := newRandom()
	for range 20_000 {
		secret := "«" + generateSecret(random) + "»"
		replacer := strings.NewReplacer("KEY", generateKey(random), "VALUE", secret)
		assertMasked(t, New(), replacer.Replace(pick(random, assignmentTemplates)))
	}
}

// FuzzRedact checks that no surrounding text exposes a token or changes the number of lines.
func FuzzRedact(f *testing.F) {
	random := newRandom()
	cases := append(readCases(f, "secrets.txt"), readCases(f, "not_secrets.txt")...)
	for _, marked := range cases {
		text := markerRemover.Replace(marked)
		f.Add(text[:random.IntN(len(text))], text[:random.IntN(len(text))])
	}
	token := "ghp_" + generateText(random, alphanumerics, 36)
	f.Fuzz(func(t *testing.T, before, after string) {
		text := before + "\n" + token + " " + after
		if strings.Contains(text, "\x1b") {
			t.Skip("an escape sequence may include a line break")
		}
		actual := New().Redact(text)
		if strings.Contains(actual, token) || strings.Count(actual, "\n") != strings.Count(text, "\n") {
			t.Errorf("Redact(%q) = %q, expected the same number of lines and no token", text, actual)
		}
	})
}
