package plan

import (
	"reflect"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
)

// HideSecrets makes the plan fit for any output. Every plan passes through it, whether it was made or read back.
func (p *Plan) HideSecrets() {
	for _, r := range p.Resources {
		for i, change := range r.Changes {
			r.Changes[i].Before, r.Changes[i].After = secret.HideChange(change.Field, change.Before, change.After)
		}
		for _, calls := range [][]Call{r.Calls, r.Then, r.Repeats} {
			for i, call := range calls {
				calls[i].Body = secret.Hide("", call.Body).(jsontree.Object)
			}
		}
	}
	for i, finding := range p.Findings {
		if finding.Fix != nil {
			fix := *finding.Fix
			fix.Value = secret.Hide(finding.Field, fix.Value)
			p.Findings[i].Fix = &fix
		}
	}
	hideCredentials(reflect.ValueOf(p))
}

// HideSecrets makes the survey fit for any output.
func (s *Survey) HideSecrets() { hideCredentials(reflect.ValueOf(s)) }

// hideCredentials visits every text, so that a new field or message cannot be forgotten.
func hideCredentials(value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		hideCredentials(value.Elem())
	case reflect.Struct:
		for i := range value.NumField() {
			hideCredentials(value.Field(i))
		}
	case reflect.Slice:
		for i := range value.Len() {
			hideCredentials(value.Index(i))
		}
	case reflect.String:
		if shown := secret.InText(value.String()); shown != value.String() && value.CanSet() {
			value.SetString(shown)
		}
	default:
	}
}
