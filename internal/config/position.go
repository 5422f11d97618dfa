package config

import "github.com/gkeplan/gkeplan/internal/plan"

// Locate returns where a key such as allowDelete[1] is written.
func (c *Config) Locate(key string) plan.Position {
	return plan.Position{File: c.file, Line: c.lines[key]}
}
