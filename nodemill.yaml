# yaml-language-server: $schema=chart/files/project.schema.json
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
  - name: edge
    namespace: clusters
    values: [values/cluster.yaml]
