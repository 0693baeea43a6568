// Package writebehind queues work for a store so that callers never wait, and
// hands it over in batches that keep the order of every key.
//
// # Order
//
// Each key has a queue, and all queues share one arrival order. A [Set] runs
// when everything before it on each of its keys is finished or is in the same
// batch. A worker takes all that can run, oldest first, up to a bound, and never
// waits to fill a batch.
//
// A [Save] merges into a Save of the same host that waits at the tail of its
// key, if the [Store] agrees. Both callers get the merged set's answer.
//
// # Trouble
//
// Nothing is dropped, and trouble holds only its own keys. A batch that fails
// is halved until the suspects run alone. A set that fails alone, or is told to
// retry, backs off for as long as it takes, holding its keys and no worker. After
// [ErrUnavailable] nobody is suspect: all workers pause, then carry on.
//
// A [Transfer] must not hold a shared key for the sake of a stuck one, so it is
// taken out and handed to [Store.Abandon] when it, or a key that it names, has
// been retrying for [Options.BusyAfter]. A retrying transfer blames only the key
// in [Outcome.Stuck]; any other set blames all its keys, since it will never let
// go of them. Later transfers that name such a key get at most one try, and the
// first write that succeeds clears the key. An outage restarts these clocks.
//
// # Bounds
//
// Queued bytes are capped per key, per host and in all, counting the queue's own
// bookkeeping. Past a cap [Queue.Submit] returns [ErrFull] and changes nothing.
// A set larger than a cap is admitted when nothing else counts against that cap.
package writebehind
