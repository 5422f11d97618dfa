namespace: acme-prod
resources:
- ../common
patches:
- path: size.yaml
transformers:
- gkeplan.yaml
