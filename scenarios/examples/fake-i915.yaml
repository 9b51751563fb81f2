# A scalability test on a mixed fleet: 200 nodes of fake i915 cards, real ones and NVIDIA H100s
#
# Media Jobs and CUDA pods keep arriving. Fake cards offer the same resource as real ones but can run nothing, so a
# label keeps each kind of work on its own nodes: the fifth transcode waits for a real card although fake ones are free.
#
# Take it to 5,000 nodes:  fakefleet scale FILE --factor 1,5,25 --report scale.html
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: fake-i915}
spec:
  until: 15m
  pools:
  - name: fake
    count: 98
    cpu: 32
    memory: 128Gi
    labels: {gpu: fake}
    intel:
      fakedev: {DevCount: 8, DevMemSize: 4294967296}    # A gpu_fakedev spec.
      sharedDevNum: 2                                   # Two pods to a card: 16 to a node.
      allocationPolicy: balanced
  - name: real
    count: 2
    cpu: 32
    memory: 128Gi
    labels: {gpu: real}
    intel:
      # So that the example runs anywhere, a spec stands in for the card. On a host that has one, use `prefix: /`.
      fakedev: {DevCount: 1, DevMemSize: 17179869184}
      sharedDevNum: 2
  - name: h100
    count: 100
    preset: dgx-h100
  workloads:
  - name: transcode
    count: 5
    duration: 5m
    template:
      apiVersion: v1
      kind: Pod
      spec:
        restartPolicy: Never
        nodeSelector: {gpu: real}
        containers:
        - name: ffmpeg
          image: intel/media
          resources: {limits: {cpu: 4, memory: 8Gi, gpu.intel.com/i915: 1}}
  - name: media
    arrival: {every: 0.5s}
    duration: 8m
    template:
      apiVersion: batch/v1
      kind: Job
      spec:
        template:
          spec:
            restartPolicy: Never
            nodeSelector: {gpu: fake}
            containers:
            - name: sleep
              image: busybox
              resources: {limits: {cpu: 1, memory: 1Gi, gpu.intel.com/i915: 1}}
  - name: cuda
    gpus: 1
    arrival: {every: 1s}
    duration: 10m
  expect:
  - {metric: nodes, equals: 200}
  - {metric: wait_p95_s, max: 1}
  - {pod: default/transcode-4, phase: Succeeded}
