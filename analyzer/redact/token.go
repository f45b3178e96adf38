package redact

import "strings"

// A tokenFormat is a prefix and a random body of unlimited length, so that no
// suffix stays visible when a vendor makes its tokens longer.
type tokenFormat struct {
	// prefixes is a list that spaces separate. A prefix is case-sensitive.
	prefixes      string
	minBodyLength int
	// punctuation lists the bytes of a body other than letters, digits, _ and -.
	punctuation string
}

// tokenFormats lists the formats that gitleaks lacks or matches only in part.
var tokenFormats = []tokenFormat{
	{"ghs_", 36, "."},                         // GitHub App installation: ghs_APPID_JWT
	{"ghp_ gho_ ghu_ ghr_", 36, ""},           // GitHub
	{"github_pat_", 36, ""},                   // GitHub, fine-grained
	{"glpat- glrt- glcbt- gldt-", 20, "."},    // GitLab, routable
	{"ya29.", 20, "."},                        // Google OAuth access token
	{"1//0", 40, ""},                          // Google OAuth refresh token
	{"GOCSPX- AQ.Ab8RN6", 24, ""},             // Google OAuth client secret, Gemini
	{"eyJ", 40, "."},                          // JWT or JWE
	{"sk-ant- sk-proj- sk-svcacct-", 40, ""},  // Anthropic, OpenAI
	{"sk-or-v1- gsk_ xai- nvapi-", 48, ""},    // OpenRouter, Groq, xAI, NVIDIA
	{"hf_ r8_ wandb_v1_", 34, ""},             // Hugging Face, Replicate, Weights & Biases
	{"lsv2_pt_ lsv2_sk_ pcsk_", 40, ""},       // LangSmith, Pinecone
	{"dckr_pat_ dckr_oat_ SWMTKN-1-", 27, ""}, // Docker
	{"bkua_ CCIPAT_", 40, ""},                 // Buildkite, CircleCI
	{"BBDC- ATATT3", 32, "+/="},               // Bitbucket Data Center, Atlassian
	{"vcp_ vci_ vca_ vcr_ vck_", 40, ""},      // Vercel
	{"cfut_ cfat_", 40, ""},                   // Cloudflare
	{"sbp_ sb_secret_", 30, ""},               // Supabase
	{"mdb_sa_sk_ napi_", 40, ""},              // MongoDB Atlas, Neon
	{"tskey-", 24, ""},                        // Tailscale
	{"sgp_", 40, ""},                          // Sourcegraph, Segment
	{"xoxc- xoxd-", 40, "+/=%"},               // Slack session
	{"figd_ phx_", 38, ""},                    // Figma, PostHog
	{"whsec_", 24, "+/="},                     // Stripe webhook
}

func newTokenDetectors() []detector {
	var detectors []detector
	for _, format := range tokenFormats {
		for prefix := range strings.FieldsSeq(format.prefixes) {
			detect := func(text string, keyword span) ([]span, int) {
				if keyword.slice(text) != prefix || !startsWord(text, keyword.start) {
					return nil, keyword.end
				}
				return format.readToken(text, keyword)
			}
			detectors = append(detectors, detector{keywords: []string{prefix}, detect: detect})
		}
	}
	return detectors
}

func (f tokenFormat) readToken(text string, prefix span) (secrets []span, resumeOffset int) {
	end := skipWhile(text, prefix.end, func(c byte) bool {
		return isAlphanumeric(c) || c == '_' || c == '-' || isOneOf(c, f.punctuation)
	})
	// A final period ends the sentence.
	body := strings.TrimRight(text[prefix.end:end], ".")
	// Encoded JSON is a token only with the payload and signature segments of a JWT.
	isPlainJSON := prefix.slice(text) == "eyJ" && strings.Count(body, ".") < 2
	if len(body) < f.minBodyLength || isPlainJSON || !isGenerated(body) {
		return nil, end
	}
	return []span{{prefix.start, prefix.end + len(body)}}, end
}

// isGenerated distinguishes a token's body from a long name with the same prefix,
// such as napi_get_value_string_utf16_with_length.
func isGenerated(body string) bool {
	return isRandom(body) || anyByte(body, isUpper) && anyByte(body, isLower) && !isIdentifier(body)
}
