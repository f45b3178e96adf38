package jenkins

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// buildFields is the tree parameter for a build. Jenkins omits the fields that a job's type lacks.
const buildFields = "url,number,result,building,timestamp,duration,builtOn," +
	"runs[url,number,result],subBuilds[url,result]," +
	"actions[causes[upstreamUrl,upstreamBuild],parameters[name,value],failCount,urlName," +
	"triggeredBuilds[url,result],remoteUrls,lastBuiltRevision[SHA1,branch[name]]," +
	"revision[hash,pullHash,merge,head[name,origin[name]],target[hash,head[name]]]]," +
	"changeSet[items[commitId,affectedPaths]],changeSets[items[commitId,affectedPaths]]"

func (c *Client) getBuild(ctx context.Context, ref buildRef) (*build, error) {
	var b build
	if err := c.getJSON(ctx, ref.getPath(), buildFields, &b); err != nil {
		return nil, fmt.Errorf("read %s%s: %w", c.rootURL, ref.getPath(), err)
	}
	if b.Number == 0 {
		return nil, fmt.Errorf("%s%s is not a build", c.rootURL, ref.getPath())
	}
	b.URL = newBuildRef(ref.jobPath, b.Number).getPath()
	return &b, nil
}

// listBuilds returns a job's newest builds, newest first.
func (c *Client) listBuilds(ctx context.Context, jobPath string, maxCount int) ([]*build, error) {
	var listing struct{ AllBuilds []*build }
	if err := c.getJSON(ctx, jobPath, fmt.Sprintf("allBuilds[%s]{0,%d}", buildFields, maxCount), &listing); err != nil {
		return nil, fmt.Errorf("list the builds of %s%s: %w", c.rootURL, jobPath, err)
	}
	return slices.DeleteFunc(listing.AllBuilds, func(b *build) bool { return b == nil }), nil
}

// listLastBuilds returns the last completed build of at most maxCount jobs of a project.
func (c *Client) listLastBuilds(ctx context.Context, projectPath string, maxCount int) ([]*build, error) {
	var listing struct {
		Jobs []struct{ LastCompletedBuild *build }
	}
	fields := fmt.Sprintf("jobs[lastCompletedBuild[%s]]{0,%d}", buildFields, maxCount)
	if err := c.getJSON(ctx, projectPath, fields, &listing); err != nil {
		return nil, fmt.Errorf("list the branches of %s%s: %w", c.rootURL, projectPath, err)
	}
	var builds []*build
	for _, job := range listing.Jobs {
		if job.LastCompletedBuild != nil {
			builds = append(builds, job.LastCompletedBuild)
		}
	}
	return builds, nil
}

// listRecentBuildNumbers returns the numbers of a job's builds that are running or have ended within maxBuildAge.
func (c *Client) listRecentBuildNumbers(ctx context.Context, jobPath string) ([]int, error) {
	var listing struct{ Builds []build }
	if err := c.getJSON(ctx, jobPath, "builds[number,building,timestamp,duration]", &listing); err != nil {
		return nil, fmt.Errorf("list the builds of %s%s: %w", c.rootURL, jobPath, err)
	}
	var numbers []int
	for _, b := range listing.Builds {
		if b.Building || time.Since(b.getEndTime()) < maxBuildAge {
			numbers = append(numbers, b.Number)
		}
	}
	return numbers, nil
}
