namespace: acme-dev
resources:
- ../common
