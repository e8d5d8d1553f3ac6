# One stage on several nodes, in a workspace on the shared claim `workspace` that has the stage's inputs.
# Set STAGE, the image and the counts, then `kubectl apply -n gambol -f` this file. A failed job resumes
# from its checkpoint when it is applied again. Afterwards, `gambol run` takes the result as it is.
apiVersion: v1
kind: Service
metadata:
  name: ranks
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {batch.kubernetes.io/job-name: train}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  backoffLimit: 0
  template:
    spec:
      subdomain: ranks
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: node
          image: gambol:cuda
          workingDir: /workspace
          env:
            - {name: STAGE, value: vqvae}
            - {name: NODES, value: "2"}
          command: [sh, -ec]
          args:
            - |
              torchrun --nnodes "$NODES" --node-rank "$JOB_COMPLETION_INDEX" --nproc-per-node gpu \
                --master-addr train-0.ranks --master-port 29500 -m "gambol.stages.$STAGE"
              if [ "$JOB_COMPLETION_INDEX" = 0 ]; then dvc commit --force "$STAGE"; fi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: "32", memory: 128Gi}
            limits: {nvidia.com/gpu: 8}
          volumeMounts:
            - {name: workspace, mountPath: /workspace}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: workspace, persistentVolumeClaim: {claimName: workspace}}
        - {name: shm, emptyDir: {medium: Memory}}
