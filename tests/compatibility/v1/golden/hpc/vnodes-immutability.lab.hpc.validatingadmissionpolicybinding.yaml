apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    virt.dev/namespace: lab
    virt.dev/release: hpc
  name: vnodes-immutability.lab.hpc
spec:
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: lab
  policyName: vnodes-immutability.lab.hpc
  validationActions:
  - Deny
