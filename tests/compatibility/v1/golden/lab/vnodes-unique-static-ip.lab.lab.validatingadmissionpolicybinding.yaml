apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    virt.dev/namespace: lab
    virt.dev/release: lab
  name: vnodes-unique-static-ip.lab.lab
spec:
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: lab
  paramRef:
    parameterNotFoundAction: Allow
    selector: {}
  policyName: vnodes-unique-static-ip.lab.lab
  validationActions:
  - Deny
