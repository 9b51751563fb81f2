# A pod that needs 8 GPUs stays Pending while 28 are free, because no node has them all
#
# The default scheduler puts each of the four notebooks on a node of its own.
# Ask what would help with: fakefleet explain FILE --pod default/train-0
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: fragmented}
spec:
  pools:
  - name: a100
    count: 4
    cpu: 96
    memory: 1Ti
    nvidia: {product: NVIDIA-A100-SXM4-80GB, count: 8}
  workloads:
  - name: notebook
    count: 4
    template:
      apiVersion: v1
      kind: Pod
      spec:
        containers:
        - name: main
          image: jupyter/base-notebook
          resources: {limits: {cpu: 8, memory: 64Gi, nvidia.com/gpu: 1}}
  - name: train
    template:
      apiVersion: v1
      kind: Pod
      metadata:
        annotations: {fakefleet/submit-at: 10m}
      spec:
        containers:
        - name: main
          image: pytorch/pytorch
          resources: {limits: {cpu: 64, memory: 512Gi, nvidia.com/gpu: 8}}
  expect:
  - {metric: pods_running, equals: 4}
  - {pod: default/train-0, phase: Pending, message: 4 Insufficient nvidia.com/gpu}
