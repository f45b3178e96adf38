package jenkinstest

import (
	"slices"
	"strings"
)

// encodeItem returns the job or folder at path, or nil if it has no builds.
func (s *Server) encodeItem(path string) object {
	builds := slices.DeleteFunc(s.listBuilds(path), func(b *Build) bool { return b.Deleted })
	if len(builds) > 0 {
		return encodeJob(path, builds)
	}
	return s.encodeFolder(path)
}

// encodeJob takes the job's builds newest first.
func encodeJob(path string, builds []*Build) object {
	var encodedBuilds []object
	for _, b := range builds {
		encodedBuilds = append(encodedBuilds, b.encode())
	}
	job := object{
		"url":       advertisedRootURL + path,
		"builds":    encodedBuilds,
		"allBuilds": encodedBuilds,
		"lastBuild": encodedBuilds[0],
		"actions":   []object{{}, {"objectUrl": builds[0].Revision.PullURL}},
	}
	if i := slices.IndexFunc(builds, func(b *Build) bool { return !b.Running }); i >= 0 {
		job["lastCompletedBuild"] = encodedBuilds[i]
	}
	return job
}

func (s *Server) encodeFolder(path string) object {
	var children []object
	isSeen := map[string]bool{}
	for _, b := range s.builds {
		relativePath, isInFolder := strings.CutPrefix(b.Job, path+"job/")
		name, _, _ := strings.Cut(relativePath, "/")
		if !isInFolder || isSeen[name] {
			continue
		}
		isSeen[name] = true
		if child := s.encodeItem(path + "job/" + name + "/"); child != nil {
			children = append(children, child)
		}
	}
	if children == nil {
		return nil
	}
	return object{"url": advertisedRootURL + path, "jobs": children}
}
