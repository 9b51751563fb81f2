# GPU faults interrupt a month of training, and the checkpoint interval sets what they cost
#
# One card in 10,000 hours sounds rare, but a job on 512 cards meets a fault about every 20 hours. Each time it falls back
# to its last checkpoint, which loses half an interval on average, and spends restartCost before it works again.
# The seed fixes the faults, so these runs meet the same ones. Compare their lost GPU-hours and completion times:
#
#   fakefleet compare FILE --vary workloads.pretrain.checkpoint=30m,4h,24h
#
# Writing a checkpoint is free here, so weigh the saving against what yours costs.
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: checkpoints}
spec:
  policy: gang+topology
  faults: {gpuMtbf: 10000h, repair: 4h}
  pools:
  - {name: train, count: 66, preset: dgx-a100}    # Two spare nodes, so that the job need not wait for a repair.
  workloads:
  - name: pretrain
    gpus: 512
    count: 1
    duration: 30d
    checkpoint: 30m
    restartCost: 10m              # Loading the checkpoint. It counts as held, not as lost.
  expect:
  - {metric: jobs_completed, equals: 1}
  # About 37 faults of 15 minutes on 512 GPUs: some 4,700 GPU-hours, of 368,640 that are useful.
  - {metric: gpu_hours_lost, min: 2000, max: 8000}
  - {metric: makespan_s, max: 2678400}            # 31 days.
