package checker

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
)

// A File is lines of JSON that one process appends to and another follows. Each line goes to the
// system at once, so it outlives its writer.
type File[T any] struct {
	out, in *os.File
	encoder *json.Encoder
	unread  bytes.Buffer
}

// Open creates the file if need be.
func Open[T any](path string) (*File[T], error) {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	in, err := os.Open(path)
	if err != nil {
		return nil, errors.Join(err, out.Close())
	}
	return &File[T]{out: out, in: in, encoder: json.NewEncoder(out)}, nil
}

// Append adds a line.
func (f *File[T]) Append(line T) error { return f.encoder.Encode(line) }

// CatchUp reads the lines that are new. One that is not whole yet, or never will be, is left.
func (f *File[T]) CatchUp(each func(T)) error {
	if _, err := io.Copy(&f.unread, f.in); err != nil {
		return err
	}
	whole := f.unread.Next(bytes.LastIndexByte(f.unread.Bytes(), '\n') + 1)
	for text := range bytes.Lines(whole) {
		var line T
		if err := json.Unmarshal(text, &line); err != nil {
			return err
		}
		each(line)
	}
	return nil
}

// Close closes the file.
func (f *File[T]) Close() error { return errors.Join(f.out.Close(), f.in.Close()) }
