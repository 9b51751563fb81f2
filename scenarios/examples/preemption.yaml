# An urgent pod evicts batch pods from a full cluster, and waits out their grace period
#
# Eight batch pods of 2 GPUs fill both nodes. After an hour a pod of higher priority asks for 4 GPUs, so two must go.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 1000
---
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: preemption}
spec:
  pools:
  - name: a100
    count: 2
    cpu: 96
    memory: 1Ti
    nvidia: {product: NVIDIA-A100-SXM4-80GB, count: 8}
  workloads:
  - name: batch
    count: 8
    duration: 6h
    template:
      apiVersion: v1
      kind: Pod
      spec:
        terminationGracePeriodSeconds: 60
        containers:
        - name: main
          image: pytorch/pytorch
          resources: {limits: {cpu: 16, memory: 128Gi, nvidia.com/gpu: 2}}
  - name: hotfix
    priority: urgent
    duration: 30m
    template:
      apiVersion: v1
      kind: Pod
      metadata:
        annotations: {fakefleet/submit-at: 1h}
      spec:
        containers:
        - name: main
          image: pytorch/pytorch
          resources: {limits: {cpu: 32, memory: 256Gi, nvidia.com/gpu: 4}}
  expect:
  - {metric: preemptions, equals: 2}
  - {pod: default/hotfix-0, phase: Succeeded}
