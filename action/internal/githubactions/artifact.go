package githubactions

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"iter"
	"slices"

	gh "github.com/google/go-github/v60/github"
)

const (
	// maxArtifactCopies exceeds one, since overlapping jobs each upload only what they knew.
	maxArtifactCopies = 3
	maxArtifactSize   = 256 << 20
)

// ListArtifactFiles yields a file from each of the newest artifacts with a name. Any run can
// upload such an artifact, so only those of the default branch count.
func (p *Provider) ListArtifactFiles(ctx context.Context, artifactName, fileName string) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		artifacts, err := p.listTrustedArtifacts(ctx, artifactName)
		if err != nil {
			yield(nil, err)
			return
		}
		for _, artifact := range artifacts[:min(len(artifacts), maxArtifactCopies)] {
			content, err := p.readArtifactFile(ctx, artifact.GetID(), fileName)
			if !yield(content, err) || err != nil {
				return
			}
		}
	}
}

func (p *Provider) listTrustedArtifacts(ctx context.Context, name string) ([]*gh.Artifact, error) {
	defaultBranch, err := p.getDefaultBranch(ctx)
	if err != nil {
		return nil, err
	}
	artifacts, err := p.api.ListArtifacts(ctx, name)
	artifacts = slices.DeleteFunc(artifacts, func(artifact *gh.Artifact) bool {
		run := artifact.GetWorkflowRun()
		isTrusted := run.GetHeadRepositoryID() == run.GetRepositoryID() && run.GetHeadBranch() == defaultBranch
		return !isTrusted || artifact.GetExpired() || artifact.GetName() != name
	})
	slices.SortStableFunc(artifacts, func(a, b *gh.Artifact) int { return b.GetCreatedAt().Compare(a.GetCreatedAt().Time) })
	return artifacts, err
}

func (p *Provider) readArtifactFile(ctx context.Context, artifactID int64, fileName string) ([]byte, error) {
	download, err := p.api.OpenArtifact(ctx, artifactID)
	if err != nil {
		return nil, err
	}
	defer download.Close()
	content, err := io.ReadAll(io.LimitReader(download, maxArtifactSize))
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	file, err := archive.Open(fileName)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxArtifactSize))
}
