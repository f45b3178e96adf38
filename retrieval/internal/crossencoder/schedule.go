package crossencoder

import "time"

// A stepScheduler fits the number of steps to a deadline.
type stepScheduler struct {
	plannedSteps int
	deadline     time.Time
	// stepDuration is the moving average of the duration of a step.
	stepDuration time.Duration
}

func (p *stepScheduler) recordDuration(d time.Duration) {
	if p.stepDuration == 0 {
		p.stepDuration = d
	}
	p.stepDuration += (d - p.stepDuration) / 16
}

// estimateTotalSteps returns how many steps there will be in all, at the present speed.
func (p *stepScheduler) estimateTotalSteps(done int, now time.Time) int {
	if p.deadline.IsZero() {
		return p.plannedSteps
	}
	remaining := max(p.deadline.Sub(now), 0)
	return min(p.plannedSteps, done+int(remaining/max(p.stepDuration, 1)))
}

// computeRateFactor returns the learning rate schedule: a linear warm-up over the first
// tenth of the steps, then a linear decay to zero. A run that the deadline shortens still
// completes the decay.
func computeRateFactor(done, total int) float64 {
	const warmUp = 0.1
	return min(1, float64(done+1)/(warmUp*float64(total)), float64(total-done)/((1-warmUp)*float64(total)))
}
