apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    virt.dev/namespace: lab
    virt.dev/release: hpc
  name: vnodes-unique-static-ip.lab.hpc
spec:
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: lab
  paramRef:
    parameterNotFoundAction: Allow
    selector: {}
  policyName: vnodes-unique-static-ip.lab.hpc
  validationActions:
  - Deny
