apiVersion: v1
kind: NodeList
items:
- metadata: {name: a}
  status: {allocatable: {cpu: 64, memory: 512Gi, pods: 110, nvidia.com/gpu: 8}}
- metadata: {name: b}
  status: {allocatable: {cpu: 32, memory: 128Gi, pods: 110, nvidia.com/gpu: 2}}
