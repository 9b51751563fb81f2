apiVersion: v1
kind: Pod
spec:
  containers: [{name: c, image: i, resources: {limits: {cpu: 1, nvidia.com/gpu: 1}}}]
