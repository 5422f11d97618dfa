package config

import "strings"

// Fetching says what may be taken from other places. Only the base revision's counts.
type Fetching struct {
	// Fetch stands for --fetch.
	Fetch bool `json:"fetch,omitempty"`
	// FetchHosts are allowed besides the public registries and GitHub.
	FetchHosts []string `json:"fetchHosts,omitempty"`
}

func (c *Config) fetchingKeys() map[string]reader {
	return map[string]reader{"fetch": boolean(&c.Fetch), "fetchHosts": listOf(c, &c.FetchHosts, host)}
}

func host(into *string) reader {
	return text(into, "a host's name, such as git.example.com or *.example.com", func(name string) bool {
		name = strings.TrimPrefix(name, "*.")
		return name != "" && !strings.ContainsAny(name, "/*@ ")
	})
}
