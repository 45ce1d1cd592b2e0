"""koord-runtime-proxy's end of a call to a hook server."""

from typing import Any

from .node_tree import NodeTree
from .objects import Json
from .protobuf import Message, encode, entries

SOCKET = "/var/run/koordlet/koordlet.sock"
SERVICE = "/runtime.v1alpha1.RuntimeHookService"


class CallError(Exception):
    """The call failed. The text has gRPC's name for the status, and the server's message."""


def channel(target: str) -> Any:
    """A connection of its own, which no HTTP proxy carries."""
    import grpc  # type: ignore[import]
    return grpc.insecure_channel(target, [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)])


def call_on(connection: Any, method: str, request: dict[int, Any] | bytes) -> Message:
    import grpc
    try:
        send = connection.unary_unary(f"{SERVICE}/{method}")
        return Message(send(request if isinstance(request, bytes) else encode(request), timeout=60))
    except grpc.RpcError as error:
        raise CallError(f"{error.code().name}: {error.details()}") from None


def call(tree: NodeTree, method: str, request: dict[int, Any] | bytes) -> Message:
    """To a daemon that has this tree as its `--root`."""
    with channel(f"unix:{tree.path(SOCKET)}") as connection:
        return call_on(connection, method, request)


def pod_name(pod: Json) -> dict[int, Any]:
    return {1: pod["metadata"]["name"], 2: pod["metadata"]["uid"], 3: "default"}


def sandbox_request(tree: NodeTree, pod: Json) -> dict[int, Any]:
    return {1: pod_name(pod), 3: entries(pod["metadata"]["labels"]), 4: entries(pod["metadata"]["annotations"]),
            5: "/" + tree.cgroup(pod), 7: {3: 2}}


def container_request(tree: NodeTree, pod: Json, resources: dict[int, Any]) -> dict[int, Any]:
    return {1: pod_name(pod), 2: {1: "main"}, 3: entries({"own": "note"}), 4: resources,
            6: entries(pod["metadata"]["annotations"]), 7: entries(pod["metadata"]["labels"]),
            8: "/" + tree.cgroup(pod), 9: entries({"PATH": "/bin", "NVIDIA_VISIBLE_DEVICES": "all"})}
