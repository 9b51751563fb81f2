#set include=nodes.yaml
#set policy=gang+spread
apiVersion: v1
kind: List
items:
- apiVersion: batch/v1
  kind: Job
  metadata: {name: j}
  spec:
    parallelism: 2
    completions: 3
    backoffLimit: 1
    activeDeadlineSeconds: 600
    template: &once
      metadata: &meta {labels: {app: a}, annotations: {fakefleet/duration: 1m}}
      spec: {restartPolicy: Never, containers: &c [{name: pytorch, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: s}
  spec: {replicas: 2, ordinals: {start: 0}, selector: &own {matchLabels: {app: a}}, template: &always {metadata: {labels: {app: a}}, spec: {containers: *c}}}
- {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: d}, spec: {selector: *own, template: *always}}
- apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  metadata: {name: p}
  spec: {pytorchReplicaSpecs: {Master: {replicas: 1, template: *once}, Worker: {replicas: 2, template: *once}}}
- apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata: {name: set}
  spec: {replicatedJobs: [{name: r, replicas: 2, template: {spec: {parallelism: 2, completions: 2, template: *once}}}]}
