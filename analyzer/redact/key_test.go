package redact

import (
	"strings"
	"testing"
)

func TestClassifyKey(t *testing.T) {
	for expected, names := range map[strength]string{
		strong:        "password PGPASSWORD db.pass APIKey apikey x-api-key _authToken SECRET_KEY_BASE passwordB64",
		medium:        "TOKEN_GITHUB getToken GH_PAT",
		contextual:    "auth JSESSIONID session_id X-Amz-Signature",
		weak:          "key sid tokens next_page_token session_driver",
		notCredential: "author bypass keyboard tokenizer cache_key token_type password_file token.go KeyError",
	} {
		for name := range strings.FieldsSeq(names) {
			if actual := classifyKey(name).strength; actual != expected {
				t.Errorf("classifyKey(%q) has strength %d, expected %d", name, actual, expected)
			}
		}
	}
}

func TestEveryCredentialNounIsDetected(t *testing.T) {
	secret := generateText(newRandom(), alphanumerics, 32)
	for noun := range credentialNouns {
		assertMasked(t, New(), "SHOP_"+strings.ToUpper(noun)+"=«"+secret+"»")
	}
}
