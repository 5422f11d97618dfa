apiVersion: apps/v1
kind: Deployment
metadata:
  name: cart
  namespace: shop
spec:
  selector:
    matchLabels: {app: cart}
  template:
    metadata:
      labels: {app: cart}
    spec:
      nodeSelector:
        cloud.google.com/gke-nodepool: web
      containers:
      - name: cart
        image: cart:1.4
