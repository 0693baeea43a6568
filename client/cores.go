package client

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// cores lends the game loop the machine's other cores.
type cores struct{}

// spread is for looking at every claim, which is bound by how fast one core can read memory.
// The caller takes parts too, so it never waits for a helper that has yet to start.
func (cores) spread(count int, work func(from, to int)) {
	const partSize, partsForOneCore, mostCores = 64, 8, 4
	parts := (count + partSize - 1) / partSize
	var next atomic.Int64
	var unfinished sync.WaitGroup
	unfinished.Add(parts)
	takeParts := func() {
		for part := int(next.Add(1)) - 1; part < parts; part = int(next.Add(1)) - 1 {
			work(part*partSize, min((part+1)*partSize, count))
			unfinished.Done()
		}
	}
	for range min(parts/partsForOneCore, mostCores, runtime.GOMAXPROCS(0)) - 1 {
		go takeParts()
	}
	takeParts()
	unfinished.Wait()
}
