package definitions

import "iter"

// rows yields each of a file's rows, or what is wrong with it.
type rows = iter.Seq2[value, *Fault]

func csvRows(text []byte) (rows, *Fault) {
	s, fault := readSheet(text)
	if fault != nil {
		return nil, fault
	}
	root, columns, fault := layOut(s.header)
	if fault != nil {
		return nil, fault
	}
	s.survey(columns)
	return func(yield func(value, *Fault) bool) {
		for _, r := range s.records {
			row, fault := value{}, checkWidth(r, columns)
			if fault == nil {
				row, fault = root.fill(r)
			}
			if !yield(row, fault) {
				return
			}
		}
	}, nil
}

// checkWidth notices a row whose cells have shifted, or that was cut short.
func checkWidth(r record, columns []*column) *Fault {
	for i := range max(len(r.cells), len(columns)) {
		switch named := i < len(columns) && columns[i] != nil; {
		case named && i >= len(r.cells):
			return faultAt(r.line, "ends before the column %.40q: give it a cell for each column, or start it with # and a space if it is a note", columns[i].heading)
		case !named && i < len(r.cells) && r.cells[i] != "":
			return faultAt(r.line, "%.40q is in column %d, which has no heading: name the column, or put a cell that holds the separator in quotes", r.cells[i], i+1)
		}
	}
	return nil
}
