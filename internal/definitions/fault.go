package definitions

import (
	"fmt"
	"strings"

	"github.com/nexus/nexus/internal/output"
)

// maxFaults keeps one mistake that repeats on every row from filling the screen.
const maxFaults = 20

// A Fault is something wrong or ambiguous in a file. Line is 0 if it concerns the whole file.
type Fault struct {
	File  string
	Line  int
	Cause string
}

// faultAt makes a fault in the file that is being read.
func faultAt(line int, format string, args ...any) *Fault {
	return &Fault{Line: line, Cause: fmt.Sprintf(format, args...)}
}

func (f *Fault) String() string {
	if f.Line == 0 {
		return output.Safe(fmt.Sprintf("%s: %s", f.File, f.Cause))
	}
	return output.Safe(fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Cause))
}

// Faults is the error for content that cannot be loaded.
type Faults []*Fault

func (f Faults) Error() string {
	var text strings.Builder
	text.WriteString("the content has faults:")
	for _, fault := range f {
		text.WriteString("\n" + fault.String())
	}
	if f.full() {
		text.WriteString("\nand perhaps more")
	}
	return text.String()
}

func (f Faults) full() bool { return len(f) >= maxFaults }

// add records a fault, unless it is nil.
func (f *Faults) add(file string, fault *Fault) {
	if fault != nil && !f.full() {
		fault.File = file
		*f = append(*f, fault)
	}
}
