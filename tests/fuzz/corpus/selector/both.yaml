selector:
  matchLabels: {app: train, example.com/team: ""}
  matchExpressions:
  - {key: tier, operator: NotIn, values: [a, b]}
  - {key: old, operator: DoesNotExist}
nodeAffinity:
  requiredDuringSchedulingIgnoredDuringExecution:
    nodeSelectorTerms:
    - matchExpressions: [{key: gpus, operator: Gt, values: ["4"]}, {key: zone, operator: Exists}]
    - matchFields: [{key: metadata.name, operator: In, values: [node-1]}]
  preferredDuringSchedulingIgnoredDuringExecution:
  - {weight: 50, preference: {matchExpressions: [{key: age, operator: Lt, values: ["-3"]}]}}
