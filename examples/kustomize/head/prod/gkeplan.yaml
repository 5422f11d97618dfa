apiVersion: gkeplan.dev/v1
kind: Config
metadata:
  name: gkeplan
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: gkeplan
