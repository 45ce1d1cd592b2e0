"""hook serve as koord-runtime-proxy's hook server."""
import json
import socket

import pytest

from mocks import nri
from mocks.objects import DEVICES, RATIO, RESOURCE_STATUS, batch, batch_pod, node, pod
from mocks.protobuf import encode, entries
from mocks.proxy import SOCKET, CallError, call, call_on, channel, container_request, sandbox_request
from testbed import wait_for

pytestmark = pytest.mark.needs("grpcio")

REGISTRATION = "/etc/runtime/hookserver.d/koordlet.json"
METHODS = ["PreRunPodSandboxHook", "PostStopPodSandboxHook", "PreCreateContainerHook", "PreStartContainerHook",
           "PostStartContainerHook", "PostStopContainerHook", "PreUpdateContainerResourcesHook"]
JOB = batch_pod("job", main=batch(500, 1000, "1Gi"))


def serve(tree, *flags, **options):
    daemon = tree.serve(*flags, proxy=True, **options)
    daemon.wait_for_log("serving the runtime proxy")
    return daemon


def test_empty_requests_get_empty_replies(v1):
    serve(v1, "--runtime-hooks-plugin-failure-policy=Fail")
    assert [call(v1, method, {}).encoded for method in METHODS] == [b""] * 7
    with pytest.raises(CallError, match="UNIMPLEMENTED"):
        call(v1, "OtherHook", {})


def test_a_best_effort_pod_loses_its_cpuset_and_the_rest_is_echoed(v1):
    serve(v1)
    subject = pod("p", kube_qos="BestEffort")
    others = {1: 100000, 3: 2, 5: 1000, 7: "0-1", 8: [{1: "2MB", 2: 4096}], 9: entries({"io.max": "1"}), 10: 77}
    reply = call(v1, "PreCreateContainerHook", container_request(v1, subject, others | {6: "0-95"}))
    assert reply[2].text(6) == ""
    assert sorted(reply[2].encoded) == sorted(encode(others))
    assert (reply.mapping(1), reply.text(3)) == ({"own": "note"}, "/kubepods/besteffort/podp-uid")
    assert reply.mapping(4) == {"PATH": "/bin", "NVIDIA_VISIBLE_DEVICES": "all"}


def test_a_batch_pod_through_its_stages(v1):
    serve(v1, gates="GPUEnvInject=true")
    job = v1.start(batch_pod("job", main=batch(500, 1000, "1Gi")))
    job["metadata"]["annotations"][DEVICES] = '{"gpu": [{"minor": 2}]}'
    labels, annotations = job["metadata"]["labels"], job["metadata"]["annotations"]
    reply = call(v1, "PreRunPodSandboxHook", sandbox_request(v1, job))
    assert (reply.mapping(1), reply.mapping(2), reply[4].number(3)) == (labels, annotations, 2)
    assert v1.value(job, "", "cpu.shares") == "512"
    for method, devices in (("PreCreateContainerHook", "2"), ("PreUpdateContainerResourcesHook", "all")):
        reply = call(v1, method, container_request(v1, job, {3: 2}))
        assert [reply[2].number(field) for field in (2, 3, 4)] == [100000, 512, 1 << 30]
        assert reply.mapping(4) == {"PATH": "/bin", "NVIDIA_VISIBLE_DEVICES": devices} and len(reply.all(4)) == 2


def test_a_quota_is_scaled_once_by_the_proxy_and_nri_together(v1):
    web = v1.start(pod("web", "LS"))
    v1.give(node({RATIO: "2"}))
    runtime = nri.Runtime(v1)
    serve(v1, nri=True, gates="CPUNormalization=true,CPUSetAllocator=false")
    link = runtime.accept()
    link.shake_hands()
    assert call(v1, "PreCreateContainerHook", container_request(v1, web, {2: 200000}))[2].number(2) == 100000
    assert link.create(nri.sandbox(v1, web), nri.container(v1, web, quota=100000)).encoded == b""


def test_a_pod_is_forgotten_when_its_cgroup_goes(v1):
    daemon = serve(v1)
    call(v1, "PreCreateContainerHook", container_request(v1, v1.start(JOB), {}))
    wait_for("the pod", lambda: daemon.metric("pods") == 1)
    v1.remove_cgroup(v1.cgroup(JOB))
    wait_for("the pod to go", lambda: daemon.metric("pods") == 0)


def test_the_fail_policy_fails_the_call(v1):
    serve(v1, "--runtime-hooks-plugin-failure-policy=Fail")
    with pytest.raises(CallError, match="resource-status"):
        call(v1, "PreCreateContainerHook", container_request(v1, pod("p", annotations={RESOURCE_STATUS: "{"}), {}))


@pytest.mark.parametrize("policy", ["Ignore", "Fail"])
def test_the_registration_and_a_socket_for_root_alone(v1, policy):
    daemon = serve(v1, "--runtime-hooks-failure-policy", policy, "--runtime-hooks-disable-stages=PreRunPodSandbox")
    assert json.loads(v1.path(REGISTRATION).read_text()) == {
        "remote-endpoint": SOCKET, "failure-policy": policy,
        "runtime-hooks": ["PreCreateContainer", "PreUpdateContainerResources"]}
    assert v1.path(SOCKET).stat().st_mode & 0o777 == 0o600
    assert daemon.stop() == 0
    assert (v1.path(SOCKET).exists(), v1.path(REGISTRATION).exists()) == (False, policy == "Fail")


def test_a_socket_in_use_is_not_taken_and_a_stale_one_is(v1):
    first = serve(v1)
    second = v1.serve("--state-dir", v1.root / "other", proxy=True)
    assert second.process.wait(60) == 3 and "another hook server" in second.log()
    assert v1.path(REGISTRATION).exists()
    first.process.kill()
    first.process.wait()
    serve(v1)
    assert call(v1, METHODS[0], {}).encoded == b""


@pytest.mark.parametrize("path, text", [(REGISTRATION, '{"remote-endpoint": "/var/run/other.sock"}'),
                                        (REGISTRATION, "not JSON"), (SOCKET, "not a socket")])
def test_a_strangers_file_stays_and_nothing_is_left_behind(v1, path, text):
    v1.put(path, text)
    before = v1.snapshot()
    daemon = v1.serve(proxy=True)
    assert daemon.process.wait(60) == 3 and path in daemon.log()
    assert v1.snapshot() == before and not v1.path(SOCKET).is_socket()


def test_the_registration_of_a_running_server_stays_when_we_listen_elsewhere(v1):
    serve(v1, "--runtime-hooks-failure-policy=Fail")
    second = v1.serve("--state-dir", v1.root / "other", "--runtime-hooks-addr", v1.root / "other.sock", proxy=True)
    assert second.process.wait(60) == 3 and "another hook server" in second.log()
    assert json.loads(v1.path(REGISTRATION).read_text())["failure-policy"] == "Fail"


def test_files_that_another_server_has_replaced_outlast_us(v1):
    daemon = serve(v1)
    for path in (REGISTRATION, SOCKET):
        v1.path(path).unlink()
        v1.put(path, "theirs")
    assert daemon.stop() == 0
    assert [v1.path(path).read_text() for path in (REGISTRATION, SOCKET)] == ["theirs\n"] * 2


@pytest.mark.needs("grpc")
def test_it_serves_on_tcp_and_stops_while_a_client_is_connected(v1):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    flags = ["--runtime-hooks-network=tcp", "--runtime-hooks-addr", address]
    for endpoint in ([], ["--runtime-hooks-host-endpoint", address]):
        assert "dials nothing else" in v1.run("serve", *flags, *endpoint, exit_code=2, timeout=60).stderr
    daemon = serve(v1, *flags, "--runtime-hooks-host-endpoint=/run/forwarder.sock")
    assert json.loads(v1.path(REGISTRATION).read_text())["remote-endpoint"] == "/run/forwarder.sock"
    with channel(address) as connection:
        assert call_on(connection, "PreCreateContainerHook", container_request(v1, JOB, {}))[2].number(3) == 512
        assert daemon.stop() == 0


@pytest.mark.needs("no-sanitizer")
def test_memory_and_descriptors_stay_flat_through_10000_calls_on_100_connections(v1):
    daemon = serve(v1)

    def usage_after(connections):
        for number in connections:
            with channel(f"unix:{v1.path(SOCKET)}") as connection:
                for index in range(100):
                    job = batch_pod(f"p{number}-{index}", main=batch(500))
                    call_on(connection, "PreCreateContainerHook", container_request(v1, job, {}))
        daemon.wait_for_passes(3)
        return daemon.status_kib("RssAnon"), min(daemon.descriptors() for _ in range(200))

    memory, descriptors = usage_after(range(10))
    later_memory, later_descriptors = usage_after(range(10, 110))
    print(f"KiB {memory} -> {later_memory}, descriptors {descriptors} -> {later_descriptors}")
    # gRPC closes a connection in its own time, so a few may still be open. A leak would be one for each of the hundred.
    assert later_memory - memory < 512 and later_descriptors - descriptors < 10
