package funcs

import (
	"bytes"
	"compress/gzip"
	"crypto"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"

	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

func ofStrings(count int, call func(texts []string) (cty.Value, error)) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		texts := make([]string, len(args))
		for i, arg := range args {
			texts[i] = arg.AsString()
		}
		return call(texts)
	}, slices.Repeat([]cty.Type{cty.String}, count)...)
}

func ofString(change func(string) string) function.Function {
	return ofStrings(1, func(texts []string) (cty.Value, error) { return cty.StringVal(change(texts[0])), nil })
}

func textTest(holds func(text, part string) bool) function.Function {
	return ofStrings(2, func(texts []string) (cty.Value, error) { return cty.BoolVal(holds(texts[0], texts[1])), nil })
}

// replaceFunc takes a pattern between slashes for a regular expression.
func replaceFunc() function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		pattern := args[1].AsString()
		if len(pattern) > 1 && strings.HasPrefix(pattern, "/") && strings.HasSuffix(pattern, "/") {
			return stdlib.RegexReplace(args[0], cty.StringVal(pattern[1:len(pattern)-1]), args[2])
		}
		return stdlib.Replace(args[0], args[1], args[2])
	}, cty.String, cty.String, cty.String)
}

func pathExpandFunc() function.Function {
	home := func() string {
		text, _ := value.String(value.Unknown(value.Text, "home"))
		return text
	}
	return ofString(func(name string) string {
		rest, atHome := strings.CutPrefix(name, "~")
		if atHome {
			return home() + rest
		}
		return name
	})
}

// digests holds the functions that also come with "file" before their name.
func digests() map[string]func(string) string {
	digest := func(algorithm crypto.Hash, encode func([]byte) string) func(string) string {
		return func(text string) string {
			hash := algorithm.New()
			hash.Write([]byte(text))
			return encode(hash.Sum(nil))
		}
	}
	toBase64 := base64.StdEncoding.EncodeToString
	return map[string]func(string) string{
		"md5": digest(crypto.MD5, hex.EncodeToString), "sha1": digest(crypto.SHA1, hex.EncodeToString),
		"sha256": digest(crypto.SHA256, hex.EncodeToString), "sha512": digest(crypto.SHA512, hex.EncodeToString),
		"base64sha256": digest(crypto.SHA256, toBase64), "base64sha512": digest(crypto.SHA512, toBase64),
		"base64": func(text string) string { return toBase64([]byte(text)) },
	}
}

// base64Decode stands in for the library's function, which logs what it decodes when that is no text.
func base64Decode(texts []string) (cty.Value, error) {
	decoded, err := base64.StdEncoding.DecodeString(texts[0])
	if err != nil {
		return cty.NilVal, err
	}
	if !utf8.Valid(decoded) {
		return cty.NilVal, errors.New("the result is not UTF-8")
	}
	return cty.StringVal(string(decoded)), nil
}

func base64Gzip(text string) string {
	// A buffer takes every write.
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Flush()
	_ = writer.Close()
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

func base64Gunzip(texts []string) (cty.Value, error) {
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(texts[0])))
	if err != nil {
		return cty.NilVal, err
	}
	text, err := io.ReadAll(io.LimitReader(reader, maxResultWeight))
	if len(text) == maxResultWeight {
		return cty.NilVal, ErrTooLarge
	}
	return cty.StringVal(string(text)), err
}

func encodingNamed(name string) (encoding.Encoding, error) {
	found, err := ianaindex.IANA.Encoding(name)
	if err != nil || found == nil {
		return nil, fmt.Errorf("%q is not a supported encoding", name)
	}
	return found, nil
}

func textEncodeBase64(texts []string) (cty.Value, error) {
	target, err := encodingNamed(texts[1])
	if err != nil {
		return cty.NilVal, err
	}
	encoded, err := target.NewEncoder().Bytes([]byte(texts[0]))
	return cty.StringVal(base64.StdEncoding.EncodeToString(encoded)), err
}

func textDecodeBase64(texts []string) (cty.Value, error) {
	origin, err := encodingNamed(texts[1])
	if err != nil {
		return cty.NilVal, err
	}
	encoded, err := base64.StdEncoding.DecodeString(texts[0])
	if err != nil {
		return cty.NilVal, err
	}
	text, err := origin.NewDecoder().Bytes(encoded)
	return cty.StringVal(string(text)), err
}

func urlDecode(texts []string) (cty.Value, error) {
	text, err := url.QueryUnescape(texts[0])
	return cty.StringVal(text), err
}

func timeCompare(texts []string) (cty.Value, error) {
	first, firstErr := time.Parse(time.RFC3339, texts[0])
	second, secondErr := time.Parse(time.RFC3339, texts[1])
	return cty.NumberIntVal(int64(first.Compare(second))), errors.Join(firstErr, secondErr)
}

func cidrContains(texts []string) (cty.Value, error) {
	outer, err := netip.ParsePrefix(texts[0])
	if err != nil {
		return cty.NilVal, err
	}
	inner, err := netip.ParsePrefix(texts[1])
	if err != nil {
		address, err := netip.ParseAddr(texts[1])
		if err != nil {
			return cty.NilVal, err
		}
		inner = netip.PrefixFrom(address, address.BitLen())
	}
	if outer.Addr().Is4() != inner.Addr().Is4() {
		return cty.NilVal, errors.New("the addresses are of different families")
	}
	return cty.BoolVal(outer.Bits() <= inner.Bits() && outer.Contains(inner.Addr())), nil
}
