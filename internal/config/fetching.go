package config

import (
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
)

// Fetching says which remote sources may be downloaded. It is read from the base revision only.
type Fetching struct {
	// Fetch turns fetching on or off, unless --fetch is given. It is nil if the config does not say.
	Fetch *bool `json:"fetch,omitempty"`
	// FetchHosts are allowed besides the public registries and GitHub.
	FetchHosts []string `json:"fetchHosts,omitempty"`
}

func (c *Config) fetchingKeys() map[string]reader {
	fetch := text(new(string), "true or false", func(value string) bool {
		isOn, isBoolean := yamldoc.Plain(value).(bool)
		c.Fetch = &isOn
		return isBoolean
	})
	return map[string]reader{"fetch": fetch, "fetchHosts": listOf(c, &c.FetchHosts, host)}
}

func host(into *string) reader {
	return text(into, "a host's name, such as git.example.com or *.example.com", func(name string) bool {
		name = strings.TrimPrefix(name, "*.")
		return name != "" && !strings.ContainsAny(name, "/*@ ")
	})
}
