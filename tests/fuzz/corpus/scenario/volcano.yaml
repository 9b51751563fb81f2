#set include=nodes.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: volcano-scheduler-configmap}
data:
  volcano-scheduler.conf: |
    actions: "enqueue, allocate, preempt, reclaim, backfill"
    tiers:
    - plugins: [{name: priority}, {name: gang, enablePreemptable: false}]
    - plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack, arguments: {binpack.weight: 10, binpack.cpu: 2}}]
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: q}
spec: {weight: 2, priority: 1, capability: {cpu: 50, memory: 64Gi}, guarantee: {resource: {nvidia.com/gpu: 2}}}
---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: j, annotations: {fakefleet/duration: 1h}}
spec:
  queue: q
  minAvailable: 2
  maxRetry: 1
  tasks:
  - name: t
    replicas: 3
    template: {spec: {containers: [{name: c, image: i, resources: {limits: {cpu: 4, memory: 1Gi, nvidia.com/gpu: 3}}}]}}
---
{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {name: g}, spec: {minMember: 1, minResources: {cpu: 1}}}
---
apiVersion: v1
kind: Pod
metadata: {name: a, annotations: {scheduling.k8s.io/group-name: g, fakefleet/submit-at: 1m}}
spec: {schedulerName: volcano, containers: [{name: c, image: i, resources: {limits: {cpu: 1, nvidia.com/gpu: 4}}}]}
