// Package entity stores a game's own GORM models, from inside the game's process.
//
// A [Module] owns a schema, its models and its migrations. A game's main passes its modules to
// cmd.Main, which opens a [Store] for them; a program with a main of its own calls [Open].
//
// A [Table] reads and writes one model, and waits for the database. A [World] is for state that
// lives on the game loop, which must not wait: it takes snapshots, and writes what changed in the
// background.
package entity
