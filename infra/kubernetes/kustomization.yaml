# `kubectl apply -k infra/kubernetes`, once the secret `gambol` exists. docs/cluster.md lists its keys.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: gambol
resources: [namespace.yaml, postgres.yaml, server.yaml, workers.yaml]
images:
  # Name the images that you have pushed.
  - {name: gambol-cpu, newName: gambol, newTag: cpu}
  - {name: gambol-cuda, newName: gambol, newTag: cuda}
