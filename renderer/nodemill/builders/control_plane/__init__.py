"""A control plane that kubeadm runs."""
