apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    virt.dev/namespace: lab
    virt.dev/release: hpc
  name: gpujobs.lab.hpc
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: lab
    resourceRules:
    - apiGroups:
      - sigma.ihomefnt.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - gpujobs
  validations:
  - expression: object.spec.type in variables.types
    messageExpression: "'unknown type ' + object.spec.type + '; use one of ' + variables.types.map(name, name).join(', ')"
    reason: Invalid
  - expression: size(variables.excess) == 0
    messageExpression: "'no machine for the type ' + object.spec.type + ' has that much ' + variables.excess[0] + '; the most is ' + string(variables.types[object.spec.type][variables.excess[0]])"
    reason: Invalid
  variables:
  - expression: "{\"train\":{\"cpu\":32,\"gpu\":4,\"memory\":256}}"
    name: types
  - expression: "object.spec.type in variables.types ? ['cpu', 'memory', 'gpu'].filter(resource, {'cpu': object.spec.cpu, 'memory': object.spec.memory, 'gpu': object.spec.gpu}[resource] > variables.types[object.spec.type][resource]) : []"
    name: excess
