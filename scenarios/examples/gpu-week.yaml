# A busy week of 1-, 2-, 4- and 8-GPU pods on 384 GPUs, under the default scheduler
#
# The scheduler spreads the small pods out, so whole nodes are seldom free and the 8-GPU pods wait longest.
# Try --set pools.h100.count=56, or --set workloads.pretrain.priority=100.
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: gpu-week}
spec:
  until: 7d
  warmup: 12h
  pools:
  - name: h100
    count: 48
    cpu: 224
    memory: 2Ti
    nodesPerRack: 4
    nvidia: {product: NVIDIA-H100-80GB-HBM3, count: 8}
  workloads:
  - name: experiment
    arrival: {load: 0.25}
    duration: {lognormal: {median: 15m, sigma: 1.2}}
    template:
      apiVersion: v1
      kind: Pod
      spec:
        containers:
        - name: main
          image: pytorch/pytorch
          resources: {limits: {cpu: 16, memory: 128Gi, nvidia.com/gpu: 1}}
  - name: evaluate
    arrival: {load: 0.15}
    duration: {exponential: {mean: 45m}}
    template:
      apiVersion: v1
      kind: Pod
      spec:
        containers:
        - name: main
          image: pytorch/pytorch
          resources: {limits: {cpu: 32, memory: 256Gi, nvidia.com/gpu: 2}}
  - name: finetune
    arrival: {load: 0.2}
    duration: {lognormal: {median: 90m, sigma: 0.8}}
    template:
      apiVersion: v1
      kind: Pod
      spec:
        containers:
        - name: main
          image: pytorch/pytorch
          resources: {limits: {cpu: 64, memory: 512Gi, nvidia.com/gpu: 4}}
  - name: pretrain
    arrival: {load: 0.2}
    duration: {uniform: {min: 2h, max: 8h}}
    template:
      apiVersion: v1
      kind: Pod
      spec:
        containers:
        - name: main
          image: pytorch/pytorch
          resources: {limits: {cpu: 128, memory: 1Ti, nvidia.com/gpu: 8}}
  expect:
  - {metric: gpu_allocation, min: 0.5}
  - {metric: pods_failed, equals: 0}
