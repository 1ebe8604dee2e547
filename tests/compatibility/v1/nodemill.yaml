releases:
  - name: demo
    values: [values/minimal.yaml]
  - name: prod-nodes
    namespace: clusters
    values: [values/production/base.yaml, values/production/prod.yaml]
  - name: research
    namespace: clusters
    values: [values/autoscaled.yaml]
  - name: lab
    namespace: lab
    values: [values/lab.yaml]
  - name: hpc
    namespace: lab
    values: [values/hpc.yaml]
  - {name: keys-0, namespace: keys-0, values: [values/every-key-0.yaml]}
  - {name: keys-1, namespace: keys-1, values: [values/every-key-1.yaml]}
  - {name: keys-2, namespace: keys-2, values: [values/every-key-2.yaml]}
  - {name: keys-3, namespace: keys-3, values: [values/every-key-3.yaml]}
  - {name: keys-4, namespace: keys-4, values: [values/every-key-4.yaml]}
  - {name: keys-5, namespace: keys-5, values: [values/every-key-5.yaml]}
  - {name: keys-6, namespace: keys-6, values: [values/every-key-6.yaml]}
