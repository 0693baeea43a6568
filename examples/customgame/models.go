package main

import "slices"

// A Creature lives on the game loop, and is saved by snapshots.
type Creature struct {
	ID      int64
	Species string
	Age     int64
	Trail   []int `gorm:"serializer:json;type:jsonb"` // the last places that it stood in
}

func (Creature) TableName() string { return "wilds.creatures" }

func (c *Creature) clone() *Creature {
	copied := *c
	copied.Trail = slices.Clone(c.Trail)
	return &copied
}

// A Fossil is what a creature leaves. It is never in memory for long.
type Fossil struct {
	ID      int64
	Species string
}

func (Fossil) TableName() string { return "wilds.fossils" }
