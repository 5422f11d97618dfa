package tfconfig

import (
	"strconv"
	"strings"
)

// step is one module call or resource in an address, such as module.gke and ["prod"].
type step struct{ name, key string }

func (s step) isModule() bool { return strings.HasPrefix(s.name, "module.") }

// address is the steps from the root module to a call or a resource.
type address []step

func parseAddress(text string) address {
	var steps address
	for text != "" {
		end := nameLength(text)
		name, key := text[:end], text[end:end+keyLength(text[end:])]
		steps = append(steps, step{name, key})
		text = strings.TrimPrefix(text[end+len(key):], ".")
	}
	return steps
}

// nameLength measures the two words that a text starts with.
func nameLength(text string) int {
	isSecondWord := false
	for i, char := range text {
		if char == '[' || char == '.' && isSecondWord {
			return i
		}
		isSecondWord = isSecondWord || char == '.'
	}
	return len(text)
}

// keyLength measures the key in brackets that a text starts with. A quoted one may hold dots and brackets.
func keyLength(text string) int {
	inside, opens := strings.CutPrefix(text, "[")
	if !opens {
		return 0
	}
	quoted, _ := strconv.QuotedPrefix(inside)
	_, rest, _ := strings.Cut(inside[len(quoted):], "]")
	return len(text) - len(rest)
}

func (a address) String() string {
	parts := make([]string, len(a))
	for i, s := range a {
		parts[i] = s.name + s.key
	}
	return strings.Join(parts, ".")
}

// block is the address without any key.
func (a address) block() string {
	parts := make([]string, len(a))
	for i, s := range a {
		parts[i] = s.name
	}
	return strings.Join(parts, ".")
}

// withKey returns a copy whose last step has another key.
func (a address) withKey(key string) address {
	last := len(a) - 1
	return append(a[:last:last], step{a[last].name, key})
}

func (a address) key() string { return a[len(a)-1].key }

// BlockOf drops the keys of instances from an address.
func BlockOf(text string) string { return parseAddress(text).block() }

// TypeOf returns the type of the resource at an address.
func TypeOf(text string) string {
	names := strings.Split(BlockOf(text), ".")
	return names[max(len(names)-2, 0)]
}

// AndAbove returns an address and all that cover it, down to "" for the root module.
func AndAbove(text string) []string {
	steps := parseAddress(text)
	var covering []string
	for end := len(steps); end > 0; end-- {
		covering = append(covering, steps[:end].String())
		if steps[:end].key() != "" {
			covering = append(covering, steps[:end].withKey("").String())
		}
	}
	return append(covering, "")
}

// WidestMove returns the ends of the moved block that takes a resource to a new address. Where only a module call was
// renamed, they are that call's, so that all else in it moves too.
func WidestMove(from, to string, before, after *Config) (string, string) {
	old, now := parseAddress(from), parseAddress(to)
	for len(old) == len(now) && len(old) > 1 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	_, oldStays := after.Blocks[old.block()]
	_, newExisted := before.Blocks[now.block()]
	isRekeyed := old.block() == now.block()
	if !isRekeyed && (oldStays || newExisted) {
		return from, to
	}
	if old[len(old)-1].isModule() && !isRekeyed && old.key() == now.key() {
		old, now = old.withKey(""), now.withKey("")
	}
	return old.String(), now.String()
}
