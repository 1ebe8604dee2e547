version: 1.33.1
controlPlane: {type: small, count: 3, auditLogDays: 7}
workers:
  web: {type: small, count: 2}
# For a release of nodemill that takes its defaults from this chart.
nodeSetup: {machineSSHKeyName: key-7}
