apiVersion: v1
kind: Namespace
metadata:
  name: gambol
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# The ranks of a job meet with no password, so nothing outside the namespace may reach a pod.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: own-pods-only
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {}
