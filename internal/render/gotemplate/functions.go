package gotemplate

import (
	"cmp"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

func (g *Guard) checkLength(length int) error {
	if length > maxLength || length < -maxLength {
		return g.passLimit("a template makes a list or a text longer than the limit of %d", maxLength)
	}
	return nil
}

// boundedFuncs are Sprig's functions that can fill any memory in one call, and those whose order is Go's chance.
func (g *Guard) boundedFuncs() template.FuncMap {
	own := sprigFuncs()
	indenting := func(name string) func(int, string) (string, error) {
		return func(spaces int, text string) (string, error) {
			if err := g.checkLength(spaces); err != nil {
				return "", err
			}
			return own[name].(func(int, string) string)(spaces, text), nil
		}
	}
	untilStep := func(start, stop, step int) ([]int, error) {
		if err := g.checkLength((stop - start) / cmp.Or(step, 1)); err != nil {
			return nil, err
		}
		return own["untilStep"].(func(int, int, int) []int)(start, stop, step), nil
	}
	return template.FuncMap{
		"indent": indenting("indent"), "nindent": indenting("nindent"), "untilStep": untilStep,
		"until": func(count int) ([]int, error) { return untilStep(0, count, cmp.Or(cmp.Compare(count, 0), 1)) },
		"seq": func(bounds ...int) (string, error) {
			if len(bounds) > 0 {
				if err := g.checkLength(slices.Max(bounds) - min(slices.Min(bounds), 0)); err != nil {
					return "", err
				}
			}
			return own["seq"].(func(...int) string)(bounds...), nil
		},
		"repeat": func(count int, text string) (string, error) {
			if err := cmp.Or(g.checkLength(count), g.checkLength(count*len(text))); err != nil {
				return "", err
			}
			return strings.Repeat(text, count), nil
		},
		"keys": func(dicts ...map[string]any) []string {
			keys := []string{}
			for _, dict := range dicts {
				keys = append(keys, jsontree.Keys(dict)...)
			}
			return keys
		},
		"values": func(dict map[string]any) []any {
			values := []any{}
			for _, key := range jsontree.Keys(dict) {
				values = append(values, dict[key])
			}
			return values
		},
	}
}

// choose returns what stands in for a value that is new at each rendering.
func choose[T any](g *Guard, first, second T) T {
	g.UsedChance = true
	if g.Variant == 0 {
		return first
	}
	return second
}

// standIns are Sprig's functions that read the clock or chance.
func (g *Guard) standIns() template.FuncMap {
	repeated := func(first, second string) func(int) (string, error) {
		return func(count int) (string, error) {
			if err := g.checkLength(count); err != nil {
				return "", err
			}
			return strings.Repeat(choose(g, first, second), max(count, 0)), nil
		}
	}
	funcs := template.FuncMap{
		"now": func() time.Time {
			return choose(g, time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC), time.Date(2012, 11, 22, 15, 16, 17, 0, time.UTC))
		},
		"uuidv4": func() string {
			return choose(g, "aaaaaaaa-aaaa-4aaa-aaaa-aaaaaaaaaaaa", "bbbbbbbb-bbbb-4bbb-bbbb-bbbbbbbbbbbb")
		},
		"randInt":     func(low, high int) int { return choose(g, low, high-1) },
		"randNumeric": repeated("1", "2"),
	}
	for _, name := range []string{"randAlpha", "randAlphaNum", "randAscii", "randBytes"} {
		funcs[name] = repeated("a", "b")
	}
	for _, name := range []string{"ago", "shuffle", "bcrypt", "htpasswd", "encryptAES", "genPrivateKey"} {
		funcs[name] = func(...any) string { return choose(g, "a", "b") }
	}
	for _, name := range []string{"genCA", "genSelfSignedCert", "genSignedCert"} {
		certificate := func(...any) map[string]any {
			return map[string]any{"Cert": choose(g, "a", "b"), "Key": choose(g, "a", "b")}
		}
		funcs[name], funcs[name+"WithKey"] = certificate, certificate
	}
	return funcs
}
