version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, misspell, nilerr, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Users' kustomizations still have the fields that kustomize has deprecated.
      - path: internal/render/kustomize/(kustomization|patch)\.go
        text: "SA1019: k\\.(CommonLabels|Patches)"
formatters:
  enable: [gofmt]
