plain: [yes, 0644, 0x1f, 1_000, 1:30, -.5e3, ~, !!str 1, "\u00e9\n"]
base: &base {a: 1}
text: |
  two lines
---
items:
  - &first {managedFields: [], on: 1}
  - {<<: [*first], off: 2}
