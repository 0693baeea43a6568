package api

import "cmp"

// Validate checks all but what the cursor says.
func (r *ReadLedgerRequest) Validate() *Refusal {
	if r.Cursor != "" && r.After != 0 {
		return Refuse(Code_INVALID, "after", "must be left out when there is a cursor")
	}
	return cmp.Or(CheckText("cursor", r.Cursor, MaxLedgerCursorSize), natural("after", r.After), pageSize(r.Limit))
}
