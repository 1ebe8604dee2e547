apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    virt.dev/namespace: lab
    virt.dev/release: lab
  name: vnodes-immutability.lab.lab
spec:
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: lab
  policyName: vnodes-immutability.lab.lab
  validationActions:
  - Deny
