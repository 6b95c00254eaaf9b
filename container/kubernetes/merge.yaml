# Prints the report of audit.yaml's shards, and succeeds only if it is a pass.
apiVersion: batch/v1
kind: Job
metadata:
  name: mcpassay-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      hostUsers: false
      securityContext:
        runAsUser: 1000
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: merge
          image: images.example/mcpassay:0.1.0
          command: [mcpassay, merge, /shards]
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: shards, mountPath: /shards, readOnly: true}
      volumes:
        - name: shards
          persistentVolumeClaim: {claimName: mcpassay-shards}
