package githubactions_test

import (
	"fmt"
	"testing"
	"time"

	fake "example.com/culprit/internal/githubtest"
)

func (e *testEnv) addQueueRun(conclusion string, jobs ...*fake.Job) *fake.Run {
	const queueBranch = "gh-readonly-queue/main/pr-7-929f8209d40f77f4abc622a499c93a83babdbe64"
	return e.AddRun(&fake.Run{
		Workflow:    "CI",
		Event:       "merge_group",
		Head:        fake.Head{SHA: fmt.Sprint("queue", len(e.Runs)), Branch: queueBranch},
		StartOffset: time.Hour,
		Conclusion:  conclusion,
		Jobs:        jobs,
	})
}

func TestMergeQueueFailureRemainsUntilQueuePasses(t *testing.T) {
	env := newTestEnv(t)
	pullRun := env.addPassedRun("CI", branchHead)
	env.runActionAfter(env.addQueueRun("failure", newPytestJob("test")))
	assertContains(t, env.getComment(), refundTestName)

	env.runActionAfter(pullRun)
	assertContains(t, env.getComment(), refundTestName)

	env.Update(func() { env.pull.Closed = true })
	env.runActionAfter(env.addQueueRun("success"))
	assertContains(t, env.getComment(), "Resolved")
}

func TestMergeQueueRunOfEarlierHeadPostsNoComment(t *testing.T) {
	env := newTestEnv(t)
	env.pushCommit()
	env.AddRun(&fake.Run{Workflow: "CI", Head: pushedHead, StartOffset: 2 * time.Hour})
	env.runActionAfter(env.addQueueRun("failure", newPytestJob("test")))
	env.assertNoComment()
}
