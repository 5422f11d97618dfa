# Each hook plans the whole repository, since a rule can span files. always_run is there because
# pre-commit lists no deleted files, and verbose because it hides what a passing hook prints.
- id: gkeplan
  name: gkeplan
  description: Show what the staged change will do to GKE, built with Go.
  language: golang
  entry: gkeplan hook
  files: (?i)(\.(ya?ml|json|tf|tfvars)|(^|/)(Kptfile|Kustomization|\.krmignore))$
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
- id: gkeplan-system
  name: gkeplan
  description: Show what the staged change will do to GKE, with the gkeplan on PATH.
  language: system
  entry: gkeplan hook
  files: (?i)(\.(ya?ml|json|tf|tfvars)|(^|/)(Kptfile|Kustomization|\.krmignore))$
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
- id: gkeplan-image
  name: gkeplan
  description: Show what the staged change will do to GKE, in a container.
  language: docker_image
  entry: --env PRE_COMMIT_FROM_REF ghcr.io/gkeplan/gkeplan:git hook
  files: (?i)(\.(ya?ml|json|tf|tfvars)|(^|/)(Kptfile|Kustomization|\.krmignore))$
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
