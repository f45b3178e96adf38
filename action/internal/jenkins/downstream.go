package jenkins

import (
	"context"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strconv"

	"example.com/culprit/internal/parallel"
)

const (
	// maxDownstreamBuilds is how many builds beneath one build are read.
	maxDownstreamBuilds = 60
	// maxDownstreamDepth bounds a chain of builds that start each other.
	maxDownstreamDepth = 6
)

// walkDownstream returns the nodes of the builds that b started, and the worst result
// among those that are causes.
func (w *buildWalker) walkDownstream(
	ctx context.Context, b *build, summary consoleSummary, ancestry []string,
) (nodes []jobNode, worstResult string) {
	var followed []buildRef
	for _, child := range w.listChildren(ctx, b, summary) {
		ref := parseBuildRef(child.URL)
		switch {
		case ref.number == "" || slices.Contains(followed, ref):
		case w.shouldFollow(child) && len(ancestry) < maxDownstreamDepth:
			followed = append(followed, ref)
		case child.Result == resultSuccess || isFailed(child.Result):
			nodes = append(nodes, w.newLinkNode(ref, child.Result))
		}
	}
	if len(followed) > maxDownstreamBuilds {
		path := b.getRef().getPath()
		w.addError(fmt.Errorf("only %d of the %d downstream builds of %s were read", maxDownstreamBuilds, len(followed), path))
		followed = followed[:maxDownstreamBuilds]
	}

	walkChild := func(ref buildRef) []jobNode { return w.walkChild(ctx, b, ref, ancestry) }
	for _, node := range slices.Concat(parallel.Map(maxParallelRequests, followed, walkChild)...) {
		if node.isCause() && getSeverity(node.build.Result) > getSeverity(worstResult) {
			worstResult = node.build.Result
		}
		nodes = append(nodes, node)
	}
	return nodes, worstResult
}

func (w *buildWalker) listChildren(ctx context.Context, b *build, summary consoleSummary) []buildLink {
	// A matrix also lists the cells that it carried over from an earlier build.
	children := slices.DeleteFunc(slices.Concat(b.Runs, b.SubBuilds), func(child buildLink) bool {
		return child.Number != 0 && child.Number != b.Number
	})
	for _, action := range b.Actions {
		children = append(children, action.TriggeredBuilds...)
	}
	if summary.hasStartedBuilds {
		started, err := w.provider.client.listStartedBuilds(ctx, b.getRef())
		if err != nil {
			w.addError(fmt.Errorf("list the downstream builds of %s: %w", b.getRef().getPath(), err))
		}
		children = append(children, started...)
	}
	return children
}

// newLinkNode returns the node of a downstream build that is known only by its result.
func (w *buildWalker) newLinkNode(ref buildRef, result string) jobNode {
	return jobNode{
		Name:        ref.getProjectName(),
		URL:         w.provider.client.rootURL + ref.getPath(),
		Conclusion:  convertResult(result),
		IsContainer: true,
		Log:         w.provider.logs.newConsoleOpener(ref),
	}
}

func (w *buildWalker) walkChild(ctx context.Context, parent *build, ref buildRef, ancestry []string) []jobNode {
	b, err := w.provider.client.getBuild(ctx, ref)
	if err != nil {
		w.addError(fmt.Errorf("a downstream build was not read: %w", err))
		return nil
	}
	// A console can link to any build, so b's causes must name the parent.
	if b.Building || (parent.isPipeline() && !slices.Contains(b.listUpstreams(), parent.getRef())) {
		return nil
	}
	return w.walkBuild(ctx, b, ancestry)
}

var buildLinkPattern = regexp.MustCompile(
	`(?:Starting building:|Build) <a href=['"]([^'"]+)['"].*?</a>(?: completed: (\w+))?`)

// listStartedBuilds returns the builds of a Pipeline's build steps. No API lists them, and the plain
// console has only display names, so they come from the links of the HTML console.
func (c *Client) listStartedBuilds(ctx context.Context, ref buildRef) ([]buildLink, error) {
	var links []buildLink
	parseLine := func(line []byte) {
		if groups := buildLinkPattern.FindSubmatch(line); groups != nil {
			started := buildLink{URL: html.UnescapeString(string(groups[1])), Result: string(groups[2])}
			links = slices.DeleteFunc(links, func(link buildLink) bool { return link.URL == started.URL })
			links = append(links, started)
		}
	}
	offset := 0
	for {
		response, err := c.get(ctx, ref.getPath()+"logText/progressiveHtml?start="+strconv.Itoa(offset))
		if err != nil {
			return links, err
		}
		err = forEachLine(response.Body, parseLine)
		response.Body.Close()
		// A running build's log always has X-More-Data, so stop when the offset does not advance.
		nextOffset, _ := strconv.Atoi(response.Header.Get("X-Text-Size"))
		if err != nil || response.Header.Get("X-More-Data") != "true" || nextOffset <= offset {
			return links, err
		}
		offset = nextOffset
	}
}
