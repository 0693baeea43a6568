package console

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/repo"
)

//go:embed templates
var templates embed.FS

var errNoPage = api.Refuse(api.Code_NOT_FOUND, "", "there is no such page")

// pages has each page's template, within the layout. Parsing waits for the first visit, so that commands start fast.
var pages = sync.OnceValue(func() map[string]*template.Template {
	shared := template.Must(template.New("layout.html").Funcs(formats).ParseFS(templates, "templates/shared/*.html"))
	files, _ := fs.Glob(templates, "templates/*.html") // The pattern is well formed.
	byName := make(map[string]*template.Template, len(files))
	for _, file := range files {
		byName[strings.TrimSuffix(path.Base(file), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(templates, file))
	}
	return byName
})

// render sends a whole page or none.
func (v *visit) render(status int, page string, data any) {
	v.Data = data
	v.takeNotice()
	var html bytes.Buffer
	if err := pages()[page].Execute(&html, v); err != nil {
		status = v.explain(err)
		http.Error(v.w, v.Problem, status)
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = html.WriteTo(v.w) // The browser may have gone.
}

func (v *visit) fail(err error) {
	status := v.explain(err)
	v.render(status, "problem", http.StatusText(status))
}

// statuses gives a refusal its HTTP status. Any other is unprocessable.
var statuses = map[api.Code]int{
	api.Code_NOT_FOUND:       http.StatusNotFound,
	api.Code_FORBIDDEN:       http.StatusForbidden,
	api.Code_BAD_CREDENTIALS: http.StatusForbidden,
	api.Code_THROTTLED:       http.StatusTooManyRequests,
}

// explain puts an error into words for the operator, and returns its status. Causes stay in the log.
func (v *visit) explain(err error) (status int) {
	switch refusal, code := api.RefusalOf(err), repo.CodeOf(err); {
	case refusal != nil:
		v.Problem = sentence(refusal)
		return cmp.Or(statuses[refusal.Code], http.StatusUnprocessableEntity)
	case errors.Is(err, admin.ErrHalfErased):
		v.Problem = capitalize(admin.ErrHalfErased.Error()) + "."
	case code == repo.Unavailable:
		v.Problem = "The database is unreachable. Until it is back, only the overview works, for those who had signed in."
	case code == repo.Contention:
		v.Problem = "The database was too busy, and nothing was changed. Try again."
	case code == repo.OutcomeUnknown:
		v.Problem = "The database went away while it was committing. Check whether the change was made before you try again."
	default:
		if v.ctx.Err() == nil {
			v.log.Error("a console page failed", "page", v.r.Pattern, "error", err)
		}
		v.Problem = "Something went wrong: see the log of this nexus node."
		return http.StatusInternalServerError
	}
	return http.StatusServiceUnavailable
}

// sentence turns a refusal into a sentence. Those that judge a value, such as "is required", make sense only after its field.
func sentence(refusal *api.Refusal) string {
	text := refusal.Message
	if refusal.Field != "" && (refusal.Code == api.Code_INVALID || refusal.Code == api.Code_TOO_LARGE) {
		text = refusal.Field + ": " + text
	}
	return capitalize(text) + "."
}

func capitalize(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

type menuItem struct{ Section, Label string }

// Menu lists the sections that the operator may open.
func (v *visit) Menu() []menuItem {
	menu := []menuItem{
		{"", "Overview"}, {"accounts", "Accounts"}, {"characters", "Characters"}, {"guilds", "Guilds"},
		{"parcels", "Parcels"}, {"hosts", "Hosts"}, {"scenes", "Scenes"},
	}
	if v.Administrator() {
		menu = append(menu, menuItem{"audit", "Audit log"})
	}
	return append(menu, menuItem{"settings", "Settings"})
}

// Section is the first part of the path.
func (v *visit) Section() string {
	section, _, _ := strings.Cut(strings.TrimPrefix(v.r.URL.Path, "/"), "/")
	return section
}
