package coverage

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

var hclReference = lazyregexp.New(`\b(?:var|local|global)\.([\w-]+)`)

type hclVariablesKey struct{}

// hclVariablesRead returns the variables of the blocks that make GKE resources without the Google provider, as a
// kubernetes_manifest, a helm_release or Terramate's generate_hcl does, each with the files of those blocks.
func hclVariablesRead(r *unit.Revision) map[string][]string {
	return unit.Memo(r, hclVariablesKey{}, func() map[string][]string {
		readers := map[string][]string{}
		for _, found := range r.Listing {
			if !unit.IsTerraform(found.Name) || !mayMakeGKEIndirectly(r.File(found.Name)) {
				continue
			}
			for _, block := range blocksIn(string(r.File(found.Name).Text())) {
				if !makesGKEIndirectly(r, found.Name, block) {
					continue
				}
				for _, reference := range hclReference().FindAllStringSubmatch(block, -1) {
					readers[reference[1]] = append(readers[reference[1]], found.Name)
				}
			}
		}
		return readers
	})
}

func mayMakeGKEIndirectly(file *krm.File) bool {
	if file.Mentions.Any(krm.GKE) {
		return true
	}
	text := file.Text()
	return bytes.Contains(text, []byte("helm_release")) || bytes.Contains(text, []byte("generate_hcl"))
}

func makesGKEIndirectly(r *unit.Revision, name, block string) bool {
	mentions := r.Comparison.Interests.Scan([]byte(block))
	isGenerated := strings.Contains(block, "generate_hcl") && namesTerraformType([]byte(block))
	return mentions.Any(krm.GKE) || isGenerated || deployedBy(r, name, block) != ""
}

// hclVariables suspects HCL that changes such a variable, in the folder of the block or below it.
func (l *Ledger) hclVariables(name string) suspicion {
	if !unit.IsTerraform(name) {
		return suspicion{}
	}
	for _, r := range l.Revisions() {
		own, other := hclValuesIn(r, name), hclValuesIn(r.Other(), name)
		for _, variable := range slices.Sorted(maps.Keys(own)) {
			if own[variable] == other[variable] {
				continue
			}
			for _, reader := range hclVariablesRead(r)[variable] {
				if source.Within(name, path.Dir(reader)) {
					return suspicion{fmt.Sprintf("it sets %.60s, from which %s makes GKE resources in a way that is not followed", variable, r.Label(reader)), reviewByHand}
				}
			}
		}
	}
	return suspicion{}
}

var variableBlock = lazyregexp.New(`(?m)^variable "([\w-]+)"`)

// hclValuesIn returns the text of each variable, local or global that a file sets.
func hclValuesIn(r *unit.Revision, name string) map[string]string {
	values := map[string]string{}
	for _, block := range blockEnd().Split(string(r.File(name).Text()), -1) {
		if declared := variableBlock().FindStringSubmatch(block); declared != nil {
			values[declared[1]] = strings.Join(commandsIn(block), " ")
			continue
		}
		if path.Ext(name) == ".tf" && !strings.Contains(block, "locals {") {
			continue
		}
		// A value runs to the next assignment that is no deeper than its own.
		current, depth := "", 0
		for line := range strings.Lines(block) {
			indent := len(line) - len(strings.TrimLeft(line, " \t"))
			if found := assignment().FindStringSubmatch(line); found != nil && (current == "" || indent <= depth) {
				current, depth = found[1], indent
			}
			values[current] += strings.Join(commandsIn(line), "")
		}
	}
	return values
}
