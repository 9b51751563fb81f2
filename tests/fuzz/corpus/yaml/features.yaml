%YAML 1.1
---
base: &base {cpu: 1, flags: [yes, off, ~, 012, 0x1f, 1_000, 1e3, -.inf]}
&key name: !!str 12
merged:
  <<: [*base, {cpu: 2}]
  *key : 'it''s'
script: |
  one
  two
folded: >-
  "é\t"
escaped: "\u00e9\x01\n"
name: again
