resources:
- gke.yaml
