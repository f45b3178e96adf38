package jira

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Cloud returns only ids unless fields are named.
const (
	listedFields = "updated,security,issuerestriction"
	allFields    = listedFields +
		",summary,description,created,status,resolution,labels,components,comment,issuelinks,project"
)

type issue struct {
	ID     string `json:"id"`
	Key    string `json:"key"`
	Fields struct {
		Summary     string                  `json:"summary"`
		Description richText                `json:"description"`
		Created     timestamp               `json:"created"`
		Updated     timestamp               `json:"updated"`
		Labels      []string                `json:"labels"`
		Components  []struct{ Name string } `json:"components"`
		// Security is set when only some of the project's readers may see the issue.
		Security *struct{} `json:"security"`
		// Restriction replaces Security in a team-managed project, and lists roles.
		Restriction struct {
			To map[string][]json.RawMessage `json:"issuerestrictions"`
		} `json:"issuerestriction"`
		Status struct {
			Category struct{ Key string } `json:"statusCategory"`
		} `json:"status"`
		Resolution struct{ Name string } `json:"resolution"`
		Project    struct {
			Type string `json:"projectTypeKey"`
		} `json:"project"`
		Links []struct {
			Type    struct{ Name string } `json:"type"`
			Outward struct{ Key string }  `json:"outwardIssue"`
		} `json:"issuelinks"`
		Comment commentPage `json:"comment"`
	} `json:"fields"`
}

func (i *issue) isRestricted() bool {
	for _, roles := range i.Fields.Restriction.To {
		if len(roles) > 0 {
			return true
		}
	}
	return i.Fields.Security != nil
}

func (i *issue) getState() string {
	if i.Fields.Status.Category.Key == "done" {
		return "closed"
	}
	return "open"
}

// findOriginal returns the key of the issue that this one duplicates. Users often create
// the link in the wrong direction, so the resolution must also be Duplicate.
func (i *issue) findOriginal() string {
	for _, link := range i.Fields.Links {
		if strings.EqualFold(i.Fields.Resolution.Name, "duplicate") && strings.EqualFold(link.Type.Name, "duplicate") &&
			link.Outward.Key != "" {
			return link.Outward.Key
		}
	}
	return ""
}

type commentPage struct {
	Comments []comment `json:"comments"`
	Total    int       `json:"total"`
}

type comment struct {
	ID      string    `json:"id"`
	Body    richText  `json:"body"`
	Created timestamp `json:"created"`
	// Visibility limits the comment to a role or group.
	Visibility *struct{} `json:"visibility"`
	// A service desk's internal note has Public false on Cloud, and a property on Data Center.
	Public     *bool      `json:"jsdPublic"`
	Properties []property `json:"properties"`
}

type property struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
}

func (c *comment) isRestricted() bool {
	// The value is {"internal": true}, or {"internal": "true"}.
	internal := slices.ContainsFunc(c.Properties, func(p property) bool {
		return p.Key == "sd.public.comment" && strings.Contains(string(p.Value), "true")
	})
	return internal || c.Visibility != nil || (c.Public != nil && !*c.Public)
}

// A timestamp is a time as Jira writes it, with no colon in the zone.
type timestamp struct{ at time.Time }

func (t *timestamp) UnmarshalText(text []byte) error {
	at, err := time.Parse("2006-01-02T15:04:05Z0700", string(text))
	t.at = at.UTC()
	return err
}

// richText is Cloud's document tree or Data Center's wiki markup, as text in
// which code is fenced as in Markdown.
type richText string

func (r *richText) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		var markup string
		err := json.Unmarshal(data, &markup)
		*r = richText(convertWikiMarkup(markup))
		return err
	}
	var root adfNode
	err := json.Unmarshal(data, &root)
	*r = richText(convertADF(&root))
	return err
}

// formatCodeBlock returns code as a block on lines of its own.
func formatCodeBlock(language, code string) string {
	longest, run := 2, 0
	for _, r := range code {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.Trim(code, "\n") + "\n" + fence + "\n"
}
