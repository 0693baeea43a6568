package console

import (
	"cmp"
	"mime"
	"net/http"
	"net/url"
	"slices"

	"google.golang.org/protobuf/proto"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
)

// An action is a button on a page, the form that it opens, and the command that the form runs.
type action struct {
	Name        string // in the path
	Label       string
	About       string
	Destructive bool // it takes something from a player
	Offered     bool // it suits the subject's state and the operator's role
	Fields      []field
	run         func(form url.Values) error
	done        string
	leadsTo     string // where to go afterwards, if the action removes its subject
	// download, in place of run, answers with a JSON file.
	download func() (name string, file proto.Message, err error)
}

// A field is one input of a form.
type field struct {
	Name, Label, Hint string
	Type              string // of the input, or text
	Value             string
	Choices           []choice // which make it a select
	Optional          bool
}

type choice struct{ Value, Label string }

func choicesOf[S ~string](values []S) []choice {
	choices := make([]choice, len(values))
	for i, value := range values {
		choices[i] = choice{string(value), string(value)}
	}
	return choices
}

// A form is an action's page.
type form struct {
	action
	Subject string
	Back    string // where it leads, done or not
}

// choose serves the form of the action that the path names.
func (v *visit) choose(actions []action, subject, back string) error {
	i := slices.IndexFunc(actions, func(a action) bool { return a.Name == v.r.PathValue("action") })
	if i < 0 {
		return errNoPage
	}
	v.serve(&form{actions[i], subject, back})
	return nil
}

// serve shows a form, or runs its command. A refusal shows the form again, as it was filled in.
func (v *visit) serve(f *form) {
	if v.r.Method != http.MethodPost {
		v.render(http.StatusOK, "form", f)
		return
	}
	if err := v.run(f); err != nil {
		v.refill(f.Fields)
		v.render(v.explain(err), "form", f)
	}
}

func (v *visit) refill(fields []field) {
	for i, field := range fields {
		if field.Type != "password" {
			fields[i].Value = v.Form.Get(field.Name)
		}
	}
}

// run answers the request, unless it returns an error.
func (v *visit) run(f *form) error {
	if f.download == nil {
		err := f.run(v.Form)
		if err == nil {
			v.finish(cmp.Or(f.leadsTo, f.Back), f.done)
		}
		return err
	}
	name, file, err := f.download()
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "application/json")
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name + ".json"}))
	return output.JSON(v.w, file)
}

var forceField = field{
	Name: "force", Type: "checkbox", Label: "Force it if the host does not let go",
	Hint: "An online character is kicked, and its host has " + formatDuration(admin.DefaultWait) + " to save it. Forcing loses what is then unsaved.",
}

func takeover(form url.Values) *adminapi.Takeover {
	return &adminapi.Takeover{Force: form.Has(forceField.Name)}
}

func errorOf[T any](_ T, err error) error { return err }
