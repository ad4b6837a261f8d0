package proc

import "time"

// Together these keep a child that has nothing to save from delaying us by a second.
const (
	inputGrace  = 250 * time.Millisecond // from the end of input to SIGTERM
	idleGrace   = 4 * time.Millisecond   // the same, for a child that is idle
	signalGrace = 450 * time.Millisecond // from SIGTERM to the kill
	drainGrace  = 100 * time.Millisecond // for output that is still in a pipe
	poll        = 2 * time.Millisecond
)

// BePatient says that the child may have work to save. When it is stopped, it and its
// descendants then get up to limit to exit by themselves, however idle they seem.
func (p *Process) BePatient(limit time.Duration) {
	if previous := p.patience.Swap(int64(limit)); previous != int64(limit) {
		p.tree.allow(limit)
	}
}

// Stop ends the child and its descendants: first the end of input, then SIGTERM,
// so that a launcher such as "docker run" can clean up, then a kill.
func (p *Process) Stop() {
	p.stopped.Do(func() {
		if !p.hasExited() {
			p.tree.survey()
		}
		_ = p.Stdin.Close()
		if patience := time.Duration(p.patience.Load()); patience > 0 {
			p.awaitTree(patience)
			p.cutShort = !p.hasExited()
		} else {
			p.awaitIdle()
		}
		if warned := p.tree.terminate(); warned {
			p.awaitTree(signalGrace)
		}
		p.tree.kill()
		<-p.exited
		_ = p.Stdout.Close()
	})
}

// CutShort reports, after [Process.Stop], whether the child outlasted the limit given to [Process.BePatient].
func (p *Process) CutShort() bool { return p.cutShort }

// awaitTree waits up to limit for the child and all that it started to exit.
func (p *Process) awaitTree(limit time.Duration) {
	deadline := time.Now().Add(limit)
	p.Exit(limit)
	for p.tree.alive() && time.Now().Before(deadline) {
		time.Sleep(poll)
	}
}

// awaitIdle waits for the child to exit or to do nothing: some servers only sit out a timer at the end of input.
func (p *Process) awaitIdle() {
	deadline := time.Now().Add(inputGrace)
	for time.Now().Before(deadline) {
		if _, exited := p.Exit(idleGrace); exited || p.tree.idle() {
			return
		}
	}
}
