"""A throw-away Kubernetes node and control plane, made of the real programs. See docs/dev/testbed.md."""

from .bed import IMAGE, NODE, NODE_IP, Testbed, pod_manifest
from .fetch import Unavailable
from .waiting import IN_GUEST, wait_for

__all__ = ["IMAGE", "IN_GUEST", "NODE", "NODE_IP", "Testbed", "Unavailable", "pod_manifest", "wait_for"]
