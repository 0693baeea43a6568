package writebehind

import "container/heap"

// jobHeap holds jobs, lowest rank first. A job is in at most one.
type jobHeap[W, A any] []*job[W, A]

func (h *jobHeap[W, A]) add(j *job[W, A], rank int64) {
	j.rank = rank
	heap.Push(h, j)
}

// first returns nil when the heap is empty.
func (h *jobHeap[W, A]) first() *job[W, A] {
	if len(*h) == 0 {
		return nil
	}
	return (*h)[0]
}

func (j *job[W, A]) leaveHeap() {
	if j.heap != nil {
		heap.Remove(j.heap, j.slot)
	}
}

func (h *jobHeap[W, A]) Len() int           { return len(*h) }
func (h *jobHeap[W, A]) Less(a, b int) bool { return (*h)[a].rank < (*h)[b].rank }

func (h *jobHeap[W, A]) Swap(a, b int) {
	jobs := *h
	jobs[a], jobs[b] = jobs[b], jobs[a]
	jobs[a].slot, jobs[b].slot = a, b
}

func (h *jobHeap[W, A]) Push(x any) {
	j := x.(*job[W, A])
	j.heap, j.slot = h, len(*h)
	*h = append(*h, j)
}

func (h *jobHeap[W, A]) Pop() any {
	last := len(*h) - 1
	j := (*h)[last]
	(*h)[last], j.heap = nil, nil
	*h = (*h)[:last]
	return j
}
