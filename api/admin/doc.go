// Package adminapi is the API for operators and their tools. It is apart from the game's, so that no game links it.
package adminapi
