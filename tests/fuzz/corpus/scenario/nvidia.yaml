apiVersion: fakefleet/v1
kind: Scenario
spec:
  pools:
  - name: mig
    nvidia: {product: NVIDIA-H100-80GB-HBM3, count: 2, numaNodes: [[0], [1]], migStrategy: mixed, migConfig: own}
    kubelet: {topologyManagerPolicy: restricted, topologyManagerScope: pod}
    runtime: {cdi: false, default: nvidia, handlers: [runc, nvidia]}
  - name: shared
    nvidia: {product: Tesla-T4, count: 2, sharing: {mps: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}}
  workloads:
  - name: a
    count: 3
    template:
      apiVersion: v1
      kind: Pod
      metadata: {annotations: {fakefleet/cuda: "12.4", fakefleet/duration: 1h, fakefleet/submit-at: "5"}}
      spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/mig-1g.10gb: 1}}}]}
  - {name: b, gpus: 1, count: 2}
---
version: v1
mig-configs:
  own: [{devices: [0], mig-enabled: true, mig-devices: {1g.10gb: 2, 3g.40gb: 1}}, {devices: [1], mig-enabled: false}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: plugin}
data:
  any: |
    version: v1
    sharing: {timeSlicing: {renameByDefault: false, resources: [{name: nvidia.com/gpu, replicas: 2}]}}
---
apiVersion: nvidia.com/v1
kind: ClusterPolicy
metadata: {name: policy}
spec: {mig: {strategy: single}, driver: {version: 550.54.15}, devicePlugin: {config: {name: plugin, default: any}}}
