# Fifty-six small jobs share one node, and its MIG layout decides how many run at once
#
# Under the single strategy each MIG instance is offered as one nvidia.com/gpu, so the jobs need no change. Choose the
# smallest profile whose memory holds them:
#
#   fakefleet run FILE                                                            56 instances of 10 GB: done in 1h
#   fakefleet run FILE --set expect= --set pools.a100.nvidia.migConfig=all-2g.20gb      24 of 20 GB: 3h
#   fakefleet run FILE --set expect= --set pools.a100.nvidia.migConfig=all-3g.40gb      16 of 40 GB: 4h
#   fakefleet run FILE --set expect= --set pools.a100.nvidia.migConfig=all-disabled     8 whole cards: 7h
#
# A job takes its stated duration on any instance. That suits notebooks and light inference, which leave most of a card
# idle. Work that a small instance slows needs a job profile, which says how much of a card it can keep busy:
#
#   fakefleet compare FILE --vary pools.a100.nvidia.migConfig=all-disabled,all-3g.40gb,all-2g.20gb,all-1g.10gb \
#     --set 'profiles.mine={stepSeconds: 1, gpuUse: 0.4}' --set workloads.notebook.profile=mine
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: mig-layouts}
spec:
  controlPlane: ideal             # No API delays, so that the times are round.
  pools:
  - name: a100
    count: 1
    cpu: 128
    memory: 1024Gi
    nvidia: {product: NVIDIA-A100-SXM4-80GB, count: 8, migStrategy: single, migConfig: all-1g.10gb}
  workloads:
  - name: notebook
    count: 56
    duration: 1h
    template:
      apiVersion: v1
      kind: Pod
      spec:
        restartPolicy: Never
        containers:
        - name: main
          image: jupyter/base-notebook
          resources: {limits: {cpu: 2, memory: 16Gi, nvidia.com/gpu: 1}}
  expect:
  - {metric: jobs_completed, equals: 56}
  - {metric: wait_p99_s, equals: 0}
  - {metric: makespan_s, equals: 3600}
