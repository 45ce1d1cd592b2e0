"""The few objects that the extenders' tests schedule."""


def node(name):
    return {"apiVersion": "v1", "kind": "Node",
            "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name}},
            "status": {"allocatable": {"cpu": "4", "memory": "4Gi", "pods": "10"}}}


def pod(name, cpu="100m", limits=None, container=None, **spec):
    resources = {"requests": {"cpu": cpu}, "limits": limits or {}}
    main = {"name": "main", "image": "app", "resources": resources} | (container or {})
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": {"containers": [main]} | spec}


def running(name, node_name, cpu):
    resident = pod(name, cpu, nodeName=node_name, priority=0)
    resident["metadata"]["uid"] = f"uid-{name}"
    return resident


# Left alone, the scheduler prefers the idle node.
CLUSTER = [node("idle"), node("busy"), running("resident", "busy", "2")]
# A pod of a higher priority must evict one of these.
FULL_CLUSTER = [node("a"), node("b"), running("on-a", "a", "4"), running("on-b", "b", "4"),
                {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "high"},
                 "value": 9}]
