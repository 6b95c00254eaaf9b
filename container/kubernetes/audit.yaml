# Audits the servers in the ConfigMap on four pods. When the Job has ended, apply merge.yaml.
# Set the image, and a storage class that several nodes can write. The namespace must admit
# unconfined pods, and the cluster must have user namespaces (Kubernetes 1.33 or later).
apiVersion: v1
kind: ConfigMap
metadata:
  name: mcpassay-servers
data:
  servers.txt: |
    npx -y @modelcontextprotocol/server-memory@2026.8.31
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: mcpassay-shards
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: mcpassay-audit
spec:
  completionMode: Indexed
  # Keep this and SHARDS the same.
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 2
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      hostUsers: false
      securityContext:
        runAsUser: 1000
        runAsNonRoot: true
        fsGroup: 1000
      containers:
        - name: audit
          image: images.example/mcpassay:0.1.0
          env:
            - {name: SHARDS, value: "4"}
          # A shard has done its work once it has a record. The verdict is merge's to give.
          command:
            - sh
            - -c
            - |
              record=/shards/shard-$JOB_COMPLETION_INDEX-of-$SHARDS.json
              rm -f "$record"
              mcpassay batch --jobs 1 --shard "$JOB_COMPLETION_INDEX/$SHARDS" --output-dir /shards /servers/servers.txt
              test -s "$record"
          # The sandbox makes namespaces and mounts a /proc of its own.
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            procMount: Unmasked
            seccompProfile: {type: Unconfined}
            appArmorProfile: {type: Unconfined}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 6Gi}
          volumeMounts:
            - {name: servers, mountPath: /servers, readOnly: true}
            - {name: shards, mountPath: /shards}
      volumes:
        - name: servers
          configMap: {name: mcpassay-servers}
        - name: shards
          persistentVolumeClaim: {claimName: mcpassay-shards}
