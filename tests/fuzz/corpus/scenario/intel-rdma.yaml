apiVersion: fakefleet/v1
kind: Scenario
spec:
  pools:
  - name: p
    intel:
      fakedev: {DevCount: 4, TilesPerDev: 2, DevMemSize: 4294967296, DevsPerNode: 2, VfsPerPf: 0}
      sharedDevNum: 2
      allocationPolicy: balanced
      resourceManager: true
    nics:
    - {name: ib0, vendor: "15b3", device: "101b", linkType: infiniband, gbps: 200}
    - {name: eth0, vendor: "15b3", device: "101d", vfs: 2, vfDevice: "101e"}
    rdmaSharedDevicePlugin: {configList: [{resourceName: hca, rdmaHcaMax: 3, selectors: {ifNames: [ib0]}}]}
    sriovDevicePlugin: {resourceList: [{resourceName: vf, selectors: {pfNames: ["eth0#0-1"], isRdma: true}}]}
    nfd: {deviceClassWhitelist: ["03", "0207"], deviceLabelFields: [class, vendor]}
---
{apiVersion: mellanox.com/v1alpha1, kind: IPoIBNetwork, metadata: {name: net}, spec: {master: ib0}}
---
apiVersion: v1
kind: Pod
metadata: {name: a, annotations: {k8s.v1.cni.cncf.io/networks: '[{"name": "net"}]'}}
spec:
  containers:
  - name: c
    image: i
    securityContext: {capabilities: {add: [IPC_LOCK]}}
    resources:
      limits: {gpu.intel.com/i915: 1, gpu.intel.com/millicores: 500, gpu.intel.com/memory.max: 1Gi, rdma/hca: 1, intel.com/vf: 1}
