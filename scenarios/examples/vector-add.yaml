# A CUDA pod is scheduled, then fails, because containerd does not use the NVIDIA runtime
#
# The scheduler and the kubelet only count GPUs. The driver's library gets into a container through the nvidia runtime
# or through CDI, and CUDA reports a missing driver in the same words as an old one.
#
# Ask for the cause:  fakefleet explain FILE
# Make it pass:       fakefleet run FILE --set pools.gpu.runtime.default=nvidia --set expect=
# (`expect` describes the failure, so the second setting drops it.)
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: vector-add}
spec:
  pools:
  - name: gpu
    count: 1
    cpu: 8
    memory: 32Gi
    nvidia: {product: Tesla-T4, count: 1}
    runtime:
      cdi: false
      handlers: [runc, nvidia]
      default: runc               # The one line to change: nvidia
  expect:
  - {pod: default/vector-add, node: gpu-0, phase: Failed, message: CUDA driver version is insufficient}
---
apiVersion: v1
kind: Pod
metadata:
  name: vector-add
  annotations: {fakefleet/duration: 5s, fakefleet/cuda: "12.5"}
spec:
  restartPolicy: Never            # With OnFailure it crash-loops, and keeps the GPU from others.
  containers:
  - name: vector-add
    image: nvidia/samples:vectoradd
    resources: {limits: {nvidia.com/gpu: 1}}
