#!/usr/bin/env python3
"""Has the real controllers act on DIRECTORY/manifests.yaml, and keeps what kubectl then shows in dump.*.gz."""

import argparse
import gzip
import time
from pathlib import Path

from control_plane import ControlPlane, wait_for
from controllers import CONTROLLERS
from manifests import Json, manifest
from yaml import safe_load

OLDER_KINDS = (
    "nodes,namespaces,pods,services,deployments,replicasets,replicationcontrollers,statefulsets,daemonsets,"
    "controllerrevisions,jobs,cronjobs,poddisruptionbudgets,priorityclasses,runtimeclasses,limitranges,"
    "resourcequotas,pv,pvc,storageclasses,csinodes,csidrivers,csistoragecapacities,volumeattachments")
# A server before 1.34 has these only if it is asked to.
DEVICE_KINDS = "deviceclasses,resourceslices,resourceclaims,resourceclaimtemplates"
POLICY_KINDS = "hpa,mutatingwebhookconfigurations,validatingadmissionpolicies,validatingadmissionpolicybindings"
KINDS = f"{OLDER_KINDS},{DEVICE_KINDS},{POLICY_KINDS}"
QUIET_S = 5


def kubectl_dump(plane: ControlPlane, form: str) -> str:
    return plane.kubectl("get", KINDS, "-A", "--show-managed-fields", "-o", form)


def act_as_kubelet(plane: ControlPlane, pods: list[Json]) -> None:
    for pod in pods:
        if "nodeName" in pod["spec"] and pod["status"]["phase"] == "Pending":
            plane.set_status(pod | {"apiVersion": "v1", "kind": "Pod"},
                             {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]})


def await_quiet(plane: ControlPlane) -> None:
    """Returns once the controllers have made pods, and then changed none for a while."""
    earlier = None
    while (pods := plane.call("GET", "/api/v1/pods")["items"]) != earlier or not any(
            "ownerReferences" in pod["metadata"] for pod in pods):
        act_as_kubelet(plane, pods)
        earlier = pods
        time.sleep(QUIET_S)


def compute_budgets(plane: ControlPlane) -> None:
    """Only once the pods are final, as a pod's change refreshes just one of the budgets that select it."""
    plane.stop("kube-controller-manager")
    plane.start_controllers(["disruption"])
    path = "/apis/policy/v1/poddisruptionbudgets"
    wait_for("the budgets", lambda: all("conditions" in item["status"] for item in plane.call("GET", path)["items"]))


def record(directory: Path) -> None:
    source = directory / "manifests.yaml"
    namespaces = {obj["metadata"].get("namespace", "default") for obj in safe_load(source.read_text())["items"]}
    with ControlPlane() as plane:
        for name in sorted(namespaces):
            plane.create(manifest("v1", "Namespace", name))
        plane.kubectl("create", "-f", str(source))
        plane.start_controllers(CONTROLLERS)
        await_quiet(plane)
        compute_budgets(plane)
        for form in ("yaml", "json"):
            (directory / f"dump.{form}.gz").write_bytes(gzip.compress(kubectl_dump(plane, form).encode(), mtime=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    record(parser.parse_args().directory)
