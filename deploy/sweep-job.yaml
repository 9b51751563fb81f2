# Runs a sweep as an Indexed Job, one shard to a pod. It needs:
#
# - an image of yours with fakefleet on its PATH;
# - the input: kubectl create configmap fakefleet-input --from-file=scenario.yaml
# - a storage class that many nodes can write to, with working file locks.
#
# When the Job is complete, in a pod that mounts the claim: fakefleet merge /results/sweep-[0-9]*.db -o sweep.db
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: fakefleet-results}
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: batch/v1
kind: Job
metadata: {name: fakefleet-sweep}
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimit: 8                 # A pod that takes another's place resumes its shard.
  podFailurePolicy:
    rules:
    - action: FailJob             # Bad input does not get better with trying.
      onExitCodes: {operator: In, values: [2]}
    - action: Ignore
      onPodConditions: [{type: DisruptionTarget, status: "True"}]
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532}
      containers:
      - name: sweep
        image: fakefleet          # Replace with yours.
        command: [fakefleet]
        args:
        - compare
        - /input/scenario.yaml
        - --policy=gang,backfill
        - --seeds=100
        - --jobs=$(CORES)
        - --db=/results/sweep.db
        env:
        - name: JOB_COMPLETIONS   # Keep equal to spec.completions: Kubernetes tells a pod only its index.
          value: "8"
        - name: CORES             # A pod sees all of its node's cores, whatever it asked for.
          valueFrom:
            resourceFieldRef: {resource: requests.cpu}
        resources:
          requests: {cpu: 4, memory: 4Gi}
        volumeMounts:
        - {name: input, mountPath: /input, readOnly: true}
        - {name: results, mountPath: /results}
      volumes:
      - name: input
        configMap: {name: fakefleet-input}
      - name: results
        persistentVolumeClaim: {claimName: fakefleet-results}
