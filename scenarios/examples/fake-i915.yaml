# A scalability test on 1,000 nodes of fake i915 cards, beside two nodes of real ones
#
# Fake cards offer the same resource as real ones but can run nothing, so a label keeps each kind of work on its own
# nodes. The third transcode waits for a real card although thousands of fake ones are free.
#
# Try ten times the nodes:  fakefleet run FILE --set pools.fake.count=10000 --set expect=
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: fake-i915}
spec:
  pools:
  - name: fake
    count: 1000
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
  workloads:
  - name: transcode
    count: 3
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
  - name: filler
    count: 2000
    template:
      apiVersion: v1
      kind: Pod
      spec:
        nodeSelector: {gpu: fake}
        containers:
        - name: sleep
          image: busybox
          resources: {limits: {cpu: 1, memory: 1Gi, gpu.intel.com/i915: 1}}
  expect:
  - {metric: nodes, equals: 1002}
  - {metric: pods_running, equals: 2000}
  - {metric: pods_succeeded, equals: 3}
  - {metric: makespan_s, min: 600}    # Two rounds of transcodes: none strayed onto a fake card.
