apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    virt.dev/namespace: lab
    virt.dev/release: lab
  name: vnodes-immutability.lab.lab
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: "oldObject.metadata.?labels[?'virt.dev/immutability'].orValue('') == 'enforced'"
    name: was-enforced
  matchConstraints:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: lab
    objectSelector:
      matchLabels:
        virt.dev/immutability: enforced
    resourceRules:
    - apiGroups:
      - virt.dev
      apiVersions:
      - v1alpha1
      operations:
      - UPDATE
      resources:
      - vnodes
  validations:
  - expression: "object.?spec == oldObject.?spec"
    message: VNode spec is immutable
    reason: Invalid
  - expression: "object.metadata.?labels[?'virt.dev/immutability'].orValue('') == 'enforced'"
    message: VNode spec is immutable, so the label virt.dev/immutability cannot be removed or changed
    reason: Invalid
