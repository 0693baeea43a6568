package writebehind

// lane is one key's queue. It exists only while it has jobs.
type lane[W, A any] struct {
	head, tail *place[W, A]
	bytes      int
	transfers  int
}

// place is a job's position in one lane.
type place[W, A any] struct {
	key        Key
	job        *job[W, A]
	lane       *lane[W, A]
	prev, next *place[W, A]
}

// joinLanes puts a job at the tail of each of its keys.
func (s *sequencer[W, A]) joinLanes(j *job[W, A], keys []Key) {
	j.places = j.onlyPlace[:0]
	if len(keys) > 1 {
		j.places = make([]place[W, A], 0, len(keys))
	}
	for _, key := range keys {
		l := s.lanes[key]
		if l == nil {
			l = new(lane[W, A])
			s.lanes[key] = l
		} else if l.tail.job == j {
			continue // a repeated key would wait for itself
		}
		j.places = append(j.places, place[W, A]{key: key, job: j, lane: l, prev: l.tail})
		p := &j.places[len(j.places)-1]
		if l.tail == nil {
			l.head = p
		} else {
			l.tail.next = p
			j.blocked++
		}
		l.tail = p
		if j.kind == Transfer {
			l.transfers++
		}
	}
}

// leaveLanes frees a job's keys, wherever it stands, for the jobs behind it.
func (s *sequencer[W, A]) leaveLanes(j *job[W, A]) {
	cost := j.cost()
	for i := range j.held() {
		p := &j.places[i]
		l := p.lane
		l.bytes -= cost
		if j.kind == Transfer {
			l.transfers--
		}
		if p.next == nil {
			l.tail = p.prev
		} else {
			p.next.prev = p.prev
		}
		switch {
		case p.prev != nil:
			p.prev.next = p.next
		case p.next != nil:
			l.head = p.next
			p.next.job.blocked--
			s.offer(p.next.job)
		default:
			delete(s.lanes, p.key)
		}
		p.lane, p.prev, p.next = nil, nil, nil
	}
	j.blocked = 0
}
