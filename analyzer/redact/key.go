package redact

import (
	"slices"
	"strings"
)

// A strength says which values of a key are secrets.
type strength int

const (
	// notCredential is for keys such as token_type: no value is a secret.
	notCredential strength = iota
	// weak is for keys such as key: only a long random value is a secret.
	weak
	// medium is for keys such as TOKEN_GITHUB: a value other than words or a number is a secret.
	medium
	// contextual is for keys such as auth: strong in a data format, and otherwise medium.
	contextual
	// strong is for keys such as password: any literal value is a secret.
	strong
)

// A keyKind selects the grammar of a key's value.
type keyKind int

const (
	tokenKey keyKind = iota
	// passwordKey is for values that people choose, which may be words or short numbers.
	passwordKey
	// opaqueKey is for generated values, which contain little punctuation.
	opaqueKey
	// authorizationKey is for values that may start with any authentication scheme.
	authorizationKey
	// cookieKey is for lists of name=value pairs.
	cookieKey
)

// A keyClass is what the name of a key says about its value.
type keyClass struct {
	kind     keyKind
	strength strength
}

// keyStems has a substring of every name that classifyKey accepts.
var keyStems = []string{
	"pass", "pwd", "pswd", "_pw", "-pw", "secret", "token", "key", "cred", "auth", "cookie", "sess", "sid",
	"sig", "bearer", "jwt", "_pat", "hmac", "salt", "psk", "otp", "srf", "identified", "sonar",
}

// credentialNouns classifies the word that makes a name a credential key.
var credentialNouns = indexNouns(map[keyClass]string{
	{passwordKey, strong}:      "password passwd pswd passphrase passcode pwd pw pass identified storepass keypass sshpass",
	{passwordKey, medium}:      "passwords",
	{tokenKey, strong}:         "secret token credential credentials creds bearer jwt psk",
	{tokenKey, medium}:         "oauth pat hmac otp totp csrf xsrf",
	{tokenKey, contextual}:     "auth",
	{tokenKey, weak}:           "secrets tokens",
	{opaqueKey, medium}:        "salt sig",
	{opaqueKey, contextual}:    "session sessionid sessid signature",
	{opaqueKey, weak}:          "key keys sid",
	{authorizationKey, strong}: "authorization",
	{cookieKey, strong}:        "cookie cookies",
})

// compoundNouns are the nouns that also end a compound word, such as PGPASSWORD.
var compoundNouns = []string{"password", "passwd", "passphrase", "pwd", "secret", "token", "sessionid", "sessid"}

var (
	// secretKeyQualifiers precede "key" in the name of a secret.
	secretKeyQualifiers = newWordSet(`access account admin api app application auth client consumer crypto decryption
		deploy developer encryption hmac jwt licence license master priv private secret security service session
		shared sign signing ssh storage subscription webhook write`)
	// passwordQualifiers precede "pass" in a compound word, unlike the "by" of bypass.
	passwordQualifiers = newWordSet(`admin db ftp mail master mysql pg proxy redis require root smtp sql user`)
	// publicQualifiers precede a noun in the name of something other than a credential.
	publicQualifiers = newWordSet(`bos bucket cache cancel cancellation continuation eos first foreign function group
		host hot idempotency issue last lookup map method natural next object pad page partition primary package
		project pub recv public publishable render restore routing
		row rule schema second sort type unique unk`)
	// predicatePrefixes start the name of a function, a switch or a count.
	predicatePrefixes = newWordSet(`allow ask check disable enable expected find get has is load max min missing no num
		parse persist read require should show skip test total use validate verify with without`)
	// neutralSuffixes follow a noun without changing its meaning.
	neutralSuffixes = newWordSet(`admin b base bytes ci confirm confirmation content current data db default dev
		development enc encoded encrypted header hex json live local new old plain plaintext prod production qa raw
		root stage staging str string test text v val value`)
	// attributeSuffixes follow a noun in the name of one of the credential's attributes, or of a file.
	attributeSuffixes = newWordSet(`address age alg algorithm alias arn at c cc class command commit count cpp cs date days
		digest dir directory domain enabled encoding endpoint env error exception expiration expires expiry fail
		failed failure field file filename fingerprint format go h hash helper host id ids index interval issuer jar
		java js jsx kind kt label len length lifetime limit location log md message method min mode ms name names
		path pattern php policy port prefix prompt provider py rb reason ref regex region required result rev rs
		scheme scope scopes seconds sha size sock source spec state status stdin strategy swift tests time timeout
		ts tsx ttl txt type uri url user username var variable version xml yaml yml`)
)

func indexNouns(nounsByClass map[keyClass]string) map[string]keyClass {
	classes := map[string]keyClass{}
	for class, nouns := range nounsByClass {
		for noun := range strings.FieldsSeq(nouns) {
			classes[noun] = class
		}
	}
	return classes
}

// classifyKey classifies a name in any case convention by its last credential
// noun, and by the words before and after that noun.
func classifyKey(name string) keyClass {
	words := make([]string, 0, 8)
	for word := range splitWords(name) {
		words = appendCompound(words, strings.ToLower(word))
	}
	if isSonarLogin(words) {
		return keyClass{tokenKey, medium}
	}
	for index, word := range slices.Backward(words) {
		if class, ok := credentialNouns[word]; ok {
			class = applyPrefixes(class, word, words[:index])
			return applySuffixes(class, word, words[index+1:])
		}
	}
	return keyClass{}
}

// isSonarLogin reports whether words name the sonar.login property, which holds
// a SonarQube token. On the command line, its first word includes the D of -D.
func isSonarLogin(words []string) bool {
	count := len(words)
	return count >= 2 && words[count-1] == "login" && strings.HasSuffix(words[count-2], "sonar")
}

func isCredentialKey(name string) bool { return classifyKey(name).strength != notCredential }

// appendCompound appends word to words, as two words if it is a compound such as apikey.
func appendCompound(words []string, word string) []string {
	for _, noun := range compoundNouns {
		if prefix, ok := strings.CutSuffix(word, noun); ok && prefix != "" {
			return append(words, prefix, noun)
		}
	}
	if prefix, ok := strings.CutSuffix(word, "key"); ok && secretKeyQualifiers[prefix] {
		return append(words, prefix, "key")
	}
	if prefix, ok := strings.CutSuffix(word, "pass"); ok && passwordQualifiers[prefix] {
		return append(words, prefix, "pass")
	}
	return append(words, word)
}

func applyPrefixes(class keyClass, noun string, prefixes []string) keyClass {
	if len(prefixes) == 0 {
		return class
	}
	qualifier := prefixes[len(prefixes)-1]
	isKeyNoun := noun == "key" || noun == "keys"
	switch {
	case publicQualifiers[qualifier] && class.strength == weak:
		return keyClass{}
	case isKeyNoun && secretKeyQualifiers[qualifier]:
		class = keyClass{tokenKey, strong}
	case noun == "sid" && qualifier == "connect":
		class.strength = medium
	case publicQualifiers[qualifier] && noun != "password":
		class.strength = weak
	}
	if predicatePrefixes[prefixes[0]] {
		class.strength = min(class.strength, medium)
	}
	return class
}

func applySuffixes(class keyClass, noun string, suffixes []string) keyClass {
	// A session's ID, or that of a Vault secret, is the credential itself.
	if slices.Equal(suffixes, []string{"id"}) && (noun == "session" || noun == "secret") {
		return keyClass{opaqueKey, contextual}
	}
	suffixes = slices.DeleteFunc(suffixes, func(suffix string) bool { return neutralSuffixes[suffix] })
	switch {
	case len(suffixes) == 0:
		return class
	case attributeSuffixes[suffixes[len(suffixes)-1]]:
		return keyClass{}
	case class.kind == cookieKey:
		class.kind = opaqueKey
	}
	if class.strength == strong {
		return keyClass{class.kind, medium}
	}
	return keyClass{class.kind, weak}
}
