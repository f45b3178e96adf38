package redact

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"testing"
)

func generatePEMLines(t *testing.T) []string {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	encoded := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
	return strings.Split(strings.TrimSpace(string(encoded)), "\n")
}

func TestRedactPrivateKeys(t *testing.T) {
	lines := generatePEMLines(t)
	for name, key := range map[string]string{
		"plain":       strings.Join(lines, "\n"),
		"prefixed":    "E   " + strings.Join(lines, "\nE   "),
		"quoted":      `E   '` + strings.Join(lines, "\\n'\nE   '"),
		"JSON":        `{"private_key": "` + strings.Join(lines, `\n`) + `"}`,
		"no END line": strings.Join(lines[:3], "\n"),
		"CRLF":        strings.Join(lines, "\r\n"),
	} {
		text := key + "\nnext line"
		actual := New().Redact(text)
		for _, bodyLine := range lines[1 : len(lines)-1] {
			if strings.Contains(actual, truncate(bodyLine, 12)) {
				t.Errorf("%s: %q contains part of the key", name, actual)
			}
		}
		if strings.Count(actual, "\n") != strings.Count(text, "\n") || !strings.HasSuffix(actual, "\nnext line") {
			t.Errorf("%s: got %q, expected the same number of lines and the last unchanged", name, actual)
		}
	}
}

func TestRedactKeyBodyWithoutMarkers(t *testing.T) {
	assertMasked(t, New(), "«"+alphanumerics+"+/»")
}
