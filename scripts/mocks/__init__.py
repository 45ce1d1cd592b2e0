"""Stand-ins for a node's cgroups and its container runtime, for the hooks' tests and benchmark."""
