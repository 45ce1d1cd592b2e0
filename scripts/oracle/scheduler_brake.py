"""Stops the real kube-scheduler between two pods, while its caches and its queue go on following the cluster.

The scheduler tries one pod at a time. It is given a pod of ours, whose extender does not answer until we let it.
"""

import contextlib
import http.server
import threading

from control_plane import ControlPlane, object_path
from manifests import DEFAULT_CONFIG, manifest
from observer import OWN_NAMESPACE

RESOURCE = "example.com/brake"


class SchedulerBrake:
    """Starts the scheduler. It can be held only while the cluster has a node."""

    def __init__(self, plane: ControlPlane) -> None:
        self.plane = plane
        self._pods = 0
        self._asked = asked = threading.Semaphore(0)
        self._may_answer = may_answer = threading.Semaphore(0)

        class Extender(http.server.BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                self.rfile.read(int(self.headers["Content-Length"]))
                asked.release()
                may_answer.acquire()
                with contextlib.suppress(OSError):
                    self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n{"NodeNames":[]}')

        server = http.server.HTTPServer(("127.0.0.1", 0), Extender)
        threading.Thread(target=server.serve_forever, args=(3600,), daemon=True).start()
        nothing = {"disabled": [{"name": "*"}]}
        self._config = DEFAULT_CONFIG | {
            "podInitialBackoffSeconds": 1, "podMaxBackoffSeconds": 1,
            "profiles": [{"schedulerName": "default-scheduler"}, {"schedulerName": "brake", "plugins": {
                point: nothing for point in ("preFilter", "filter", "postFilter")}}],
            "extenders": [{
                "urlPrefix": f"http://127.0.0.1:{server.server_port}", "filterVerb": "filter", "httpTimeout": "1h",
                "nodeCacheCapable": True, "managedResources": [{"name": RESOURCE}]}]}
        self._start()

    def hold(self) -> None:
        self._pods += 1
        pod = manifest("v1", "Pod", f"brake-{self._pods}", OWN_NAMESPACE, spec={
            "schedulerName": "brake", "priorityClassName": "system-node-critical",
            "containers": [{"name": "main", "image": "none", "resources": {"limits": {RESOURCE: "1"}}}]})
        self.plane.create(pod)
        if not self._asked.acquire(timeout=120):
            raise TimeoutError("kube-scheduler did not take the brake's pod")
        self.plane.call("DELETE", object_path(pod))

    def release(self) -> None:
        self._may_answer.release()

    def restart(self) -> None:
        """Replaces a held scheduler by a held one that has every pending pod in its active queue."""
        self.plane.stop("kube-scheduler")
        self.release()
        self._start()
        self.hold()

    def _start(self) -> None:
        self.plane.spawn_scheduler(self._config, "--secure-port=0", *self.plane.synchronous_preemption())
