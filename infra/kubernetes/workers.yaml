# A worker's folder is only a cache, so a pod can be replaced at any time.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: runs
spec:
  replicas: 1
  selector:
    matchLabels: {app: runs}
  template:
    metadata:
      labels: {app: runs}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      terminationGracePeriodSeconds: 120
      containers:
        - name: worker
          image: gambol-cpu
          command: [prefect, worker, start, --type, process]
          args: [--pool, gambol-cpu, --work-queue, runs]
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          envFrom:
            - secretRef: {name: gambol}
          env:
            - {name: PREFECT_API_URL, value: "http://server:4200/api"}
          resources:
            requests: {cpu: 500m, memory: 2Gi}
          volumeMounts:
            - {name: work, mountPath: /work}
      volumes:
        - {name: work, emptyDir: {}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cpu-workers
spec:
  replicas: 2
  selector:
    matchLabels: {app: cpu-workers}
  template:
    metadata:
      labels: {app: cpu-workers}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      terminationGracePeriodSeconds: 120
      containers:
        - name: worker
          image: gambol-cpu
          command: [prefect, worker, start, --type, process]
          args: [--pool, gambol-cpu, --work-queue, stages, --limit, "1"]
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          envFrom:
            - secretRef: {name: gambol}
          env:
            - {name: PREFECT_API_URL, value: "http://server:4200/api"}
          resources:
            requests: {cpu: "4", memory: 8Gi}
          volumeMounts:
            - {name: work, mountPath: /work}
      volumes:
        - {name: work, emptyDir: {}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gpu-workers
spec:
  replicas: 2
  selector:
    matchLabels: {app: gpu-workers}
  template:
    metadata:
      labels: {app: gpu-workers}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      terminationGracePeriodSeconds: 120
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: worker
          image: gambol-cuda
          command: [prefect, worker, start, --type, process]
          args: [--pool, gambol-gpu, --work-queue, stages, --limit, "1"]
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          envFrom:
            - secretRef: {name: gambol}
          env:
            - {name: PREFECT_API_URL, value: "http://server:4200/api"}
          resources:
            requests: {cpu: "8", memory: 32Gi}
            # A stage uses every GPU that its pod has.
            limits: {nvidia.com/gpu: 2}
          volumeMounts:
            - {name: work, mountPath: /work}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: work, emptyDir: {}}
        - {name: shm, emptyDir: {medium: Memory}}
