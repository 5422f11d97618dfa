package snapshot

import (
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// File returns the text of a snapshot. The object is named after its usual file.
func File(usualFile, kind string, fields any) ([]byte, error) {
	object, err := LocalObject(kind, strings.TrimSuffix(usualFile, path.Ext(usualFile)), fields)
	if err != nil {
		return nil, err
	}
	object.Content[0].HeadComment = "Written by gkeplan snapshot. Do not edit."
	return yamldoc.Marshal(object)
}

// CheckReplaceable refuses a file that holds anything but one snapshot of a kind.
func CheckReplaceable(file, kind string) error {
	info, err := os.Stat(file)
	holdsNothing := err != nil || !info.Mode().IsRegular() || info.Size() == 0
	if holdsNothing {
		return nil // writing reports what else is wrong
	}
	data, err := source.ReadFile(file)
	if err != nil {
		return fmt.Errorf("cannot tell whether %s is a snapshot: %w", file, err)
	}
	var header struct {
		APIVersion string `yaml:"apiVersion"`
		Kind       string
	}
	root, err := yamldoc.One(data)
	isObject := err == nil && root != nil && root.Decode(&header) == nil
	if isObject && header.APIVersion == config.APIVersion && header.Kind == kind {
		return nil
	}
	return fmt.Errorf("%s is not a snapshot of kind %s, so it is left as it is: remove it, or name another with --file", file, kind)
}
