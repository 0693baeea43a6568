package admin

import (
	"strings"

	"github.com/nexus/nexus/api"
)

// requireReason refuses an operator's reason that is blank, is not text, or is over limit bytes.
func requireReason(reason string, limit int) error {
	if strings.TrimSpace(reason) == "" {
		return api.Refuse(api.Code_INVALID, "reason", "is required")
	}
	return api.CheckText("reason", reason, limit).Err()
}
