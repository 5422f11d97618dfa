// Package value adds two things to cty's values: unknowns that carry a fingerprint, and objects whose
// attributes are worked out on demand.
//
// An unknown is a string of Unicode noncharacters, which spell a hash of all that it was computed from.
// So it passes through lists, maps and templates like any other string, and leaves its neighbours known:
// the last part of "projects/${var.project}/global/networks/shop" can still be read.
package value

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
)

// Traits is what is known of an unknown.
type Traits uint8

// The traits.
const (
	// Text is a string, and neither null nor empty.
	Text Traits = 1 << iota
	// Generated is new whenever its fingerprint is, as a random name is.
	Generated
	// FromWorkspace was computed from the name of the workspace.
	FromWorkspace
)

// A token is one rune for its traits, and then the digits of its hash.
const (
	firstDigit = '\uFDD0'
	firstLead  = '\uFDE0'
	lastLead   = '\uFDEF'
	hashBytes  = 12
	// tokenBytes start the UTF-8 of each of those runes.
	tokenBytes = "\xef\xb7"
)

func token(traits Traits, content []byte) string {
	sum := sha256.Sum256(content)
	runes := []rune{firstLead + rune(traits)}
	for _, part := range sum[:hashBytes] {
		runes = append(runes, firstDigit+rune(part>>4), firstDigit+rune(part&0xf))
	}
	return string(runes)
}

func inToken(r rune) bool { return r >= firstDigit && r <= lastLead }

// HasUnknownText reports whether a part of a string is unknown.
func HasUnknownText(text string) bool {
	return strings.Contains(text, tokenBytes) && strings.ContainsFunc(text, inToken)
}

// piece is a run of known text, or one token.
type piece struct {
	text    string
	unknown bool
	traits  Traits
}

func piecesOf(text string) []piece {
	var pieces []piece
	for text != "" {
		first, size := utf8.DecodeRuneInString(text)
		next := piece{unknown: inToken(first)}
		ends := inToken
		if next.unknown {
			next.traits = Traits(max(first-firstLead, 0))
			ends = func(r rune) bool { return r < firstDigit || r >= firstLead }
		}
		length := strings.IndexFunc(text[size:], ends)
		if length < 0 {
			length = len(text) - size
		}
		next.text, text = text[:size+length], text[size+length:]
		pieces = append(pieces, next)
	}
	return pieces
}

func (p piece) hash() string {
	var digits []byte
	for _, r := range p.text {
		if r < firstLead {
			digits = append(digits, hex.EncodeToString([]byte{byte(r - firstDigit)})[1])
		}
	}
	return string(digits)
}

// Unknown returns the unknown result of an operation on some inputs, with their marks.
func Unknown(traits Traits, operation string, inputs ...cty.Value) cty.Value {
	d := digestOf(operation, inputs, nil)
	return cty.StringVal(token(traits|d.traits&FromWorkspace, d.content)).WithMarks(d.marks)
}

// Derive is Unknown for a result of which nothing is known.
func Derive(operation string, inputs ...cty.Value) cty.Value {
	return Unknown(0, operation, inputs...)
}

// Reword is Derive for an operation that makes another text of another generated text, as substr does.
func Reword(operation string, inputs ...cty.Value) cty.Value {
	d := digestOf(operation, inputs, func(p piece) bool { return p.traits&Generated != 0 })
	text := token(d.traits&FromWorkspace, d.content)
	if len(d.apart) > 0 {
		text = token(Text|Generated, d.apart) + text
	}
	return cty.StringVal(text).WithMarks(d.marks)
}

// Generate returns a value that is drawn anew whenever its inputs change. Whether an unknown input has
// changed cannot be told, so those make a second token.
func Generate(operation string, inputs ...cty.Value) cty.Value {
	d := digestOf(operation, inputs, func(p piece) bool { return p.traits&Generated == 0 })
	text := token(Text|Generated, d.content)
	if len(d.apart) > 0 {
		text += token(Text, d.apart)
	}
	return cty.StringVal(text)
}

// String returns the text of a string, known or not.
func String(v cty.Value) (text string, isString bool) {
	v, _ = v.Unmark()
	if v.Type() != cty.String || v.IsNull() {
		return "", false
	}
	return v.AsString(), true
}

// KnownString returns the text of a string that is wholly known, or "".
func KnownString(v cty.Value) string {
	if IsUnknown(v) {
		return ""
	}
	text, _ := String(v)
	return text
}

// IsUnknown reports whether the value itself is unknown, or is a string with an unknown part.
func IsUnknown(v cty.Value) bool {
	text, _ := String(v)
	return HasUnknownText(text)
}

// MayBeAnything reports whether a value is unknown, and need not even be a string.
func MayBeAnything(v cty.Value) bool {
	text, _ := String(v)
	if !HasUnknownText(text) {
		return false
	}
	for _, p := range piecesOf(text) {
		if !p.unknown || p.traits&Text != 0 {
			return false
		}
	}
	return true
}

// HasTrait reports whether some unknown part of a string has a trait.
func HasTrait(v cty.Value, trait Traits) bool {
	text, _ := String(v)
	for _, p := range piecesOf(text) {
		if p.traits&trait != 0 {
			return true
		}
	}
	return false
}

// ReplaceUnknown rewrites each unknown part of a text.
func ReplaceUnknown(text string, replace func(token string) string) string {
	var result strings.Builder
	for _, p := range piecesOf(text) {
		if p.unknown {
			p.text = replace(p.text)
		}
		result.WriteString(p.text)
	}
	return result.String()
}

// Pattern matches the strings that a partly unknown one can turn out to be, with a group for each unknown.
func Pattern(text string) (*regexp.Regexp, error) {
	return regexp.Compile("(?s)^" + ReplaceUnknown(regexp.QuoteMeta(text), func(string) string { return "(.*)" }) + "$")
}
