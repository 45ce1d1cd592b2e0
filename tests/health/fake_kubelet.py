"""The kubelet's side of the device plugin API, for what the real one cannot be made to do on demand.

Messages are coded by field number here, so that the plugin's .proto file is not checked against itself.
"""
import collections
import importlib
import threading
from concurrent import futures


def encode(*fields):
    """Each field is (number, value), and a value is a small number, a short text or encoded bytes."""
    data = b""
    for number, value in fields:
        value = value.encode() if isinstance(value, str) else value
        data += bytes([number << 3, value]) if isinstance(value, int) else bytes([number << 3 | 2, len(value)]) + value
    return data


def decode(data):
    """Maps each field number to its values. None may be longer than 127 bytes."""
    fields, at = collections.defaultdict(list), 0
    while at < len(data):
        tag, size = data[at:at + 2]
        has_length = tag & 7 == 2
        fields[tag >> 3].append(data[at + 2:at + 2 + size] if has_length else size)
        at += 2 + size * has_length
    return fields


class FakeKubelet:
    def __init__(self, directory):
        # Not at the top, so that tests can be collected without it.
        self.grpc = importlib.import_module("grpc")
        self.directory = directory
        self.registrations = []  # the decoded requests
        self.lists = []  # each maps a device to its health
        self.refusals = 0
        self._channels, self._streams, self._server = [], [], None

    def start(self):
        grpc = self.grpc
        for socket in self.directory.glob("*.sock"):
            socket.unlink()
        self._server = grpc.server(futures.ThreadPoolExecutor(2), [grpc.method_handlers_generic_handler(
            "v1beta1.Registration", {"Register": grpc.unary_unary_rpc_method_handler(self._register)})])
        self._server.add_insecure_port(f"unix:{self.directory}/kubelet.sock")
        self._server.start()

    def stop(self):
        if self._server:
            self._server.stop(None).wait()
        while self._channels:
            self._channels.pop().close()

    def end_stream(self):
        self._streams[-1].cancel()

    def call(self, method, request=b""):
        return self._channels[-1].unary_unary(f"/v1beta1.DevicePlugin/{method}")(request, timeout=30)

    def health(self):
        return set(self.lists[-1].values()) if self.lists else set()

    def _register(self, request, context):
        grpc = self.grpc
        if self.refusals > 0:
            self.refusals -= 1
            context.abort(grpc.StatusCode.UNKNOWN, "not now")
        fields = decode(request)
        # Channels to one path would otherwise share a connection, even to an instance that has lost the path.
        self._channels.append(grpc.insecure_channel(f"unix:{self.directory}/{fields[2][0].decode()}",
                                                    [("grpc.use_local_subchannel_pool", 1)]))
        self.call("GetDevicePluginOptions")
        self._streams.append(self._channels[-1].unary_stream("/v1beta1.DevicePlugin/ListAndWatch")(b""))
        self._note(next(self._streams[-1]))
        threading.Thread(target=self._watch, args=(self._streams[-1],), daemon=True).start()
        self.registrations.append(fields)
        return b""

    def _note(self, message):
        self.lists.append({device[1][0].decode(): device[2][0].decode() for device in map(decode, decode(message)[1])})

    def _watch(self, stream):
        try:
            for message in stream:
                self._note(message)
        # The second is what gRPC raises when stop() closes the channel between two messages.
        except (self.grpc.RpcError, ValueError):
            return
