#set pools.p={count: 2, nodesPerRack: 1, resources: {nvidia.com/gpu: 4}}
apiVersion: v1
kind: List
items:
- {apiVersion: &v kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: t}, spec: {levels: [{nodeLabel: fakefleet/rack}]}}
- {apiVersion: *v, kind: ResourceFlavor, metadata: {name: f}, spec: {nodeLabels: {kubernetes.io/os: linux}, topologyName: t}}
- {apiVersion: *v, kind: WorkloadPriorityClass, metadata: {name: w}, value: 10}
- {apiVersion: *v, kind: LocalQueue, metadata: {name: q}, spec: {clusterQueue: q}}
- apiVersion: *v
  kind: ClusterQueue
  metadata: {name: q}
  spec:
    cohortName: all
    namespaceSelector: {}
    queueingStrategy: StrictFIFO
    preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: Any}
    resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors: [{name: f, resources: [{name: nvidia.com/gpu, nominalQuota: 4, borrowingLimit: 2, lendingLimit: 1}]}]
- apiVersion: batch/v1
  kind: Job
  metadata: {name: a, labels: {kueue.x-k8s.io/queue-name: q}}
  spec: &job
    parallelism: 2
    template:
      metadata: {annotations: {kueue.x-k8s.io/podset-required-topology: fakefleet/rack, fakefleet/duration: 1h}}
      spec: {restartPolicy: Never, containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 2}}}]}
- apiVersion: batch/v1
  kind: Job
  metadata: {name: b, labels: {kueue.x-k8s.io/queue-name: q, kueue.x-k8s.io/priority-class: w}, annotations: {fakefleet/submit-at: 1m}}
  spec: *job
