apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    virt.dev/namespace: lab
    virt.dev/release: hpc
  name: gpujobs.lab.hpc
spec:
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: lab
  policyName: gpujobs.lab.hpc
  validationActions:
  - Deny
