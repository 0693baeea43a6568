package writebehind

import "time"

// Options tunes a Queue. A field that is not positive takes its default.
type Options struct {
	SaveWorkers   int // 2
	LoadWorkers   int // 2
	MaxBatch      int // sets in a save batch: 1024
	MaxLoadBatch  int // sets in a load batch: 128
	MaxBatchBytes int // bytes in a batch of several sets: 8 MiB
	KeyBytes      int // bytes queued for one key: 32 MiB
	HostBytes     int // bytes queued by one host: 128 MiB
	TotalBytes    int // bytes queued in all: 256 MiB

	// BusyAfter is how long a key is stuck before its transfers are abandoned: 2 s.
	BusyAfter time.Duration
	// Observe, if set, hears of every batch. Workers call it concurrently.
	Observe func(Batch)
}

// Batch describes one finished call to the store.
type Batch struct {
	Load bool
	Sets int
	Took time.Duration
	Err  error
}

func (o Options) withDefaults() Options {
	setDefault(&o.SaveWorkers, 2)
	setDefault(&o.LoadWorkers, 2)
	setDefault(&o.MaxBatch, 1024)
	setDefault(&o.MaxLoadBatch, 128)
	setDefault(&o.MaxBatchBytes, 8<<20)
	setDefault(&o.KeyBytes, 32<<20)
	setDefault(&o.HostBytes, 128<<20)
	setDefault(&o.TotalBytes, 256<<20)
	setDefault(&o.BusyAfter, 2*time.Second)
	if o.Observe == nil {
		o.Observe = func(Batch) {}
	}
	return o
}

func setDefault[T int | time.Duration](field *T, value T) {
	if *field <= 0 {
		*field = value
	}
}
