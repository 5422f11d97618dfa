package edit

import (
	"errors"
	"strings"
	"testing"
)

func TestATemplateIsEditedOnlyOnAPlainLine(t *testing.T) {
	const template = "{{- if .Values.on }}\nmode: routes # why\nlist:\n- 'routes'\nmode: {{ .Values.mode | default \"routes\" }}\nmode: other\n{{- end }}\n"
	for line, want := range map[int]string{2: "mode: ROUTES # why", 4: "- 'ROUTES'", 1: "", 5: "", 6: "", 99: ""} {
		splices, err := InTemplate(template, line, "routes", "ROUTES")
		if want == "" {
			if !errors.Is(err, errTemplate) {
				t.Errorf("line %d: got %v, %v", line, splices, err)
			}
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		edited := Apply(template, splices)
		if got := strings.Split(edited, "\n")[line-1]; got != want {
			t.Errorf("line %d is %q", line, got)
		}
	}
}
