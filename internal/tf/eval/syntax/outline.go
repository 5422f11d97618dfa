package syntax

import (
	"bytes"
	"path"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Outline is the top two levels of a body. It takes a small part of the time of parsing, and is all that
// finding root modules needs. Of a file that does not parse it holds what could be made out.
type Outline struct {
	Type   string
	Labels []string
	// Attributes holds each one's text if that starts with a quoted string, and else "".
	Attributes map[string]string
	Blocks     []*Outline
}

// OutlineOf outlines a file in the syntax that its name says.
func OutlineOf(text []byte, name string) *Outline {
	if path.Ext(name) != ".json" {
		return (&skimmer{text: text}).body(0)
	}
	parsed, fault := Parse(text, name)
	if fault != nil {
		return &Outline{}
	}
	return outlineOfBody(parsed.Body)
}

func outlineOfBody(body *hclsyntax.Body) *Outline {
	outline := &Outline{Attributes: map[string]string{}}
	for name, attribute := range body.Attributes {
		outline.Attributes[name] = ""
		template, isTemplate := attribute.Expr.(*hclsyntax.TemplateExpr)
		if isTemplate && template.IsStringLiteral() {
			text, _ := template.Value(nil)
			outline.Attributes[name] = text.AsString()
		}
	}
	for _, block := range body.Blocks {
		nested := outlineOfBody(block.Body)
		nested.Type, nested.Labels = block.Type, block.Labels
		outline.Blocks = append(outline.Blocks, nested)
	}
	return outline
}

type skimmer struct {
	text []byte
	at   int
}

func (s *skimmer) has(prefix string) bool { return bytes.HasPrefix(s.text[s.at:], []byte(prefix)) }

func (s *skimmer) done() bool { return s.at >= len(s.text) }

// skipTo moves to the next place where some text stands, or to the end.
func (s *skimmer) skipTo(text string) {
	distance := bytes.Index(s.text[s.at:], []byte(text))
	if distance < 0 {
		distance = len(s.text) - s.at
	}
	s.at += distance
}

// body reads up to and past the brace that closes it.
func (s *skimmer) body(depth int) *Outline {
	outline := &Outline{Attributes: map[string]string{}}
	var words []string
	for !s.done() {
		char := s.text[s.at]
		switch {
		case char == '}' && depth > 0:
			s.at++
			return outline
		case char == '=' && len(words) == 1:
			s.at++
			outline.Attributes[words[0]], words = s.expression(), nil
		case char == '{' && len(words) > 0 && depth < maxNesting:
			s.at++
			nested := s.body(depth + 1)
			nested.Type, nested.Labels, words = words[0], words[1:], nil
			outline.Blocks = append(outline.Blocks, nested)
		case char == '"':
			words = append(words, s.quoted())
		case isWordByte(char):
			words = append(words, s.word())
		case char == '\n':
			s.at, words = s.at+1, nil
		default:
			s.skipOne()
		}
	}
	return outline
}

func isWordByte(char byte) bool {
	isLetter := char|0x20 >= 'a' && char|0x20 <= 'z'
	isDigit := char >= '0' && char <= '9'
	return isLetter || isDigit || char == '_' || char == '-' || char >= 0x80
}

func (s *skimmer) word() string {
	start := s.at
	for !s.done() && isWordByte(s.text[s.at]) {
		s.at++
	}
	return string(s.text[start:s.at])
}

// skipOne passes a comment, a heredoc or one byte.
func (s *skimmer) skipOne() {
	char := s.text[s.at]
	switch {
	case char == '#' || char == '/' && s.has("//"):
		s.skipTo("\n")
	case char == '/' && s.has("/*"):
		s.at += 2
		s.skipTo("*/")
		s.at = min(s.at+2, len(s.text))
	case char == '<' && s.has("<<"):
		s.heredoc()
	default:
		s.at++
	}
}

func (s *skimmer) heredoc() {
	s.at += 2
	marker := bytes.TrimPrefix([]byte(s.word()), []byte("-"))
	for line := range bytes.Lines(s.text[s.at:]) {
		content := bytes.TrimRight(line, "\n")
		if len(marker) == 0 || bytes.Equal(bytes.TrimSpace(line), marker) {
			s.at += len(content)
			return
		}
		s.at += len(line)
	}
}

// quoted reads a string, with the templates in it as they are written.
func (s *skimmer) quoted() string {
	s.at++
	start, open := s.at, 0
	for ; !s.done(); s.at++ {
		char := s.text[s.at]
		switch {
		case char == '\\' && s.at+1 < len(s.text):
			s.at++
		case char == '$' && s.has("$${"), char == '%' && s.has("%%{"):
			s.at += 2
		case char == '{' && (open > 0 || s.text[s.at-1] == '$' || s.text[s.at-1] == '%'):
			open++
		case char == '}' && open > 0:
			open--
		case open == 0 && (char == '"' || char == '\n'):
			s.at++
			return string(s.text[start : s.at-1])
		}
	}
	return ""
}

// expression passes an attribute's value, and returns the string that it starts with.
func (s *skimmer) expression() (text string) {
	for !s.done() && (s.text[s.at] == ' ' || s.text[s.at] == '\t') {
		s.at++
	}
	if s.has(`"`) {
		text = s.quoted()
	}
	for open := 0; !s.done(); {
		char := s.text[s.at]
		switch {
		case open == 0 && (char == '\n' || char == '}'):
			return text
		case char == '"':
			s.quoted()
			continue
		case char == '(' || char == '[' || char == '{':
			open++
		case char == ')' || char == ']' || char == '}':
			open = max(open-1, 0)
		}
		s.skipOne()
	}
	return text
}
