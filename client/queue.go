package client

import "slices"

// A queue is first in, first out, and reuses its memory.
type queue[T any] struct {
	values []T
	head   int
}

func (q *queue[T]) len() int { return len(q.values) - q.head }

func (q *queue[T]) first() T { return q.values[q.head] }

func (q *queue[T]) last() T { return q.values[len(q.values)-1] }

func (q *queue[T]) push(values ...T) { q.values = append(q.values, values...) }

func (q *queue[T]) pop() T {
	var zero T
	value := q.first()
	q.values[q.head] = zero
	if q.head++; q.head > q.len() {
		q.values, q.head = slices.Delete(q.values, 0, q.head), 0
	}
	return value
}
