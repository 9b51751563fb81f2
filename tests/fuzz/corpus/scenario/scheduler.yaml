#set pools.p={count: 3, nodesPerRack: 2, cpu: 8, memory: 16Gi, taints: [{key: t, effect: PreferNoSchedule}]}
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
percentageOfNodesToScore: 30
podInitialBackoffSeconds: 1
podMaxBackoffSeconds: 4
clientConnection: {qps: 50, burst: 2}
profiles:
- plugins: {score: {enabled: [{name: NodeAffinity, weight: 7}], disabled: [{name: ImageLocality}]}}
  pluginConfig:
  - name: NodeResourcesFit
    args:
      scoringStrategy:
        type: RequestedToCapacityRatio
        resources: [{name: cpu, weight: 2}, {name: memory, weight: 1}]
        requestedToCapacityRatio: {shape: [{utilization: 0, score: 0}, {utilization: 100, score: 10}]}
  - {name: InterPodAffinity, args: {hardPodAffinityWeight: 5}}
  - {name: DefaultPreemption, args: {minCandidateNodesPercentage: 10, minCandidateNodesAbsolute: 1}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 100}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: r}, handler: runc, overhead: {podFixed: {cpu: 1}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: d}
spec:
  replicas: 4
  selector: &own {matchLabels: {app: d}}
  template:
    metadata: {labels: {app: d}}
    spec:
      terminationGracePeriodSeconds: 30
      tolerations: [{key: t, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]
      topologySpreadConstraints:
      - {maxSkew: 1, minDomains: 2, topologyKey: fakefleet/rack, whenUnsatisfiable: DoNotSchedule, labelSelector: *own}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 10, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: *own}}
      containers: [{name: c, image: i, resources: {requests: {cpu: 3, memory: 1Gi}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: urgent, annotations: {fakefleet/submit-at: 1m, fakefleet/duration: 5m}}
spec:
  priorityClassName: high
  runtimeClassName: r
  initContainers: [{name: s, image: i, restartPolicy: Always, resources: {requests: {cpu: 1, memory: 1Gi}}}]
  containers: [{name: c, image: i, ports: [{containerPort: 80, hostPort: 80}], resources: {limits: {cpu: 5, memory: 2Gi}}}]
