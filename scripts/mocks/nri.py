"""The runtime's end of an NRI link."""

import socket
import struct
from typing import Any

from .node_tree import NodeTree
from .objects import Json
from .protobuf import Message, encode, entries

Fields = dict[int, Any]
RUN_SANDBOX, STOP_SANDBOX, REMOVE_SANDBOX, POST_START, POST_UPDATE, REMOVE_CONTAINER = 1, 2, 3, 7, 9, 11


class CallError(Exception):
    """The plugin answered with a status: its code, and its message."""


def resources(shares: Json = None, quota: Json = None, memory: Json = None, cpus: Json = None,
              period: Json = None) -> Fields:
    def optional(value: Json) -> Json:
        return None if value is None else {1: value}

    return {1: {1: optional(memory)}, 2: {1: optional(shares), 2: optional(quota), 3: optional(period), 6: cpus}}


def values(message: Message) -> Json:
    """The arguments of resources() that `message` sets."""
    numbers = {"shares": message[2].all(1), "quota": message[2].all(2), "memory": message[1].all(1)}
    cpus = {"cpus": message[2].text(6)} if message[2].text(6) else {}
    return {name: fields[-1].number(1) for name, fields in numbers.items() if fields} | cpus


def updates(reply: Message) -> Json:
    return {update.text(1): values(update[2][1]) for update in reply.all(1)}


def sandbox(tree: NodeTree, pod: Json, parent: str = "", quota: Json = None) -> Fields:
    """Of a pod from objects.pod()."""
    metadata = pod["metadata"]
    return {1: metadata["name"] + "-sandbox", 2: metadata["name"], 3: metadata["uid"], 4: metadata["namespace"],
            5: entries(metadata["labels"]), 6: entries(metadata["annotations"]), 9: 4242,
            8: {2: resources(quota=quota), 3: parent or "/" + tree.cgroup(pod), 4: "/" + tree.cgroup(pod, "sandbox")}}


def container(tree: NodeTree, pod: Json, name: str = "main", environment: Json = (), **amounts: Json) -> Fields:
    pod_name = pod["metadata"]["name"]
    return {1: f"{pod_name}-{name}", 2: f"{pod_name}-sandbox", 3: name, 4: 3, 8: list(environment),
            11: {3: resources(**amounts), 5: "/" + tree.cgroup(pod, name)}}


def frames(connection: int, stream: int, kind: int, body: bytes, size: int = 4096) -> bytes:
    whole = struct.pack(">IIBB", len(body), stream, kind, 0) + body
    parts = [whole[start:start + size] for start in range(0, len(whole), size)]
    return b"".join(struct.pack(">II", connection, len(part)) + part for part in parts)


def request(method: str, payload: Fields | bytes) -> bytes:
    return encode({1: "nri.pkg.api.v1alpha1.Plugin", 2: method, 3: payload, 4: 2 * 10**9})


class Link:
    def __init__(self, connection: socket.socket) -> None:
        """Waits for the plugin to register."""
        self.socket = connection
        self.socket.settimeout(60)
        self.last_bytes = b""
        self._stream = -1
        call = self._receive(2, 1)
        if (call.text(1), call.text(2)) != ("nri.pkg.api.v1alpha1.Runtime", "RegisterPlugin"):
            raise ConnectionError(f"not a registration: {call.encoded!r}")
        self.plugin = f"{call[3].text(2)}-{call[3].text(1)}"

    def configure(self, config: str = "", timeout_ms: int = 60000) -> int:
        """Returns the event mask."""
        self.socket.sendall(frames(2, 1, 2, b""))
        return self.call("Configure", {1: config, 2: "mock", 3: "1.0", 5: timeout_ms}).number(2)

    def shake_hands(self, pods: Json = (), containers: Json = (), config: str = "") -> Json:
        """Returns the updates."""
        self.configure(config)
        return updates(self.call("Synchronize", {1: list(pods), 2: list(containers)}))

    def call(self, method: str, payload: Fields | bytes, frame_size: int = 4096) -> Message:
        self._stream += 2
        self.socket.sendall(frames(1, self._stream, 1, request(method, payload), frame_size))
        reply = self._receive(1, self._stream)
        if reply[1].number(1) != 0:
            raise CallError(reply[1].number(1), reply[1].text(2))
        return reply[2]

    def event(self, event: int, pod: Fields, subject: Fields | None = None) -> None:
        self.call("StateChange", {1: event, 2: pod, 3: subject})

    def create(self, pod: Fields, subject: Fields) -> Message:
        """Returns the adjustment."""
        return self.call("CreateContainer", {1: pod, 2: subject})[1]

    def update(self, pod: Fields, subject: Fields, **amounts: Json) -> Json:
        return updates(self.call("UpdateContainer", {1: pod, 2: subject, 3: resources(**amounts)}))

    def close(self) -> None:
        self.socket.close()

    def _read(self, count: int) -> bytes:
        data = b""
        while len(data) < count:
            if not (more := self.socket.recv(count - len(data))):
                raise ConnectionError("the plugin closed the connection")
            data += more
        self.last_bytes += data
        return data

    def _receive(self, connection: int, stream: int) -> Message:
        self.last_bytes = data = b""
        while len(data) < 10 or len(data) < 10 + int.from_bytes(data[:4]):
            sent_on, size = struct.unpack(">II", self._read(8))
            if sent_on != connection or (not data and size > 4096):
                raise ConnectionError(f"a frame of {size} bytes on connection {sent_on}")
            data += self._read(size)
        if int.from_bytes(data[4:8]) != stream:
            raise ConnectionError("a message on the wrong stream")
        return Message(data[10:])


class Runtime:
    """Listens where a daemon with this tree as its `--root` will look."""

    def __init__(self, tree: NodeTree) -> None:
        path = tree.path("/var/run/nri/nri.sock")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(str(path))
        self.listener.listen()
        self.listener.settimeout(60)

    def accept(self) -> Link:
        return Link(self.listener.accept()[0])

    def close(self) -> None:
        self.listener.close()
