"""`device-plugin serve` on a tree, against a scripted kubelet. tests/system has the real one."""
import ctypes
import os
import re
import socket
import time

import pytest

from health.fake_kubelet import decode, encode
from testbed import wait_for

pytestmark = pytest.mark.needs("grpc", "grpcio")


def wait_for_health(kubelet, health):
    wait_for(f"the devices to be {health}", lambda: kubelet.health() == {health})


def scripted(tree, tmp_path, exit_codes):
    """Options for a check whose samples give these exit codes and then 0, and a wait for all to be taken."""
    (tmp_path / "codes").write_text("".join(f"{code}\n" for code in [*exit_codes, 0, 0]))
    script = f"cd {tmp_path}; code=$(head -n 1 codes); sed -i 1d codes; exit ${{code:-0}}"
    config = tree.configure({"commands": {"scripted": {"command": ["sh", "-c", script]}}})
    return ["--config", config], lambda: wait_for("the samples", lambda: (tmp_path / "codes").read_text() == "")


def test_it_registers_answers_every_call_and_stops_cleanly(start, kubelet):
    plugin = start("--resource-name", "example.com/well", "--socket", "well.sock", "--devices", "3")
    assert [kubelet.registrations[0][field] for field in (1, 2, 3)] == [
        [b"v1beta1"], [b"well.sock"], [b"example.com/well"]]
    assert list(kubelet.lists[0].values()) == ["Healthy"] * 3
    a, b, c = kubelet.lists[0]

    assert decode(kubelet.call("GetDevicePluginOptions")) == {2: [1]}
    choice = encode((1, a), (1, b), (1, c), (2, c), (3, 2))
    assert kubelet.call("GetPreferredAllocation", encode((1, choice))) == encode((1, encode((1, c), (1, a))))
    assert decode(kubelet.call("Allocate", encode((1, encode((1, a))), (1, encode((1, b)))))) == {1: [b"", b""]}
    assert kubelet.call("PreStartContainer", encode((1, a))) == b""
    with pytest.raises(kubelet.grpc.RpcError, match="no device"):
        kubelet.call("Allocate", encode((1, encode((1, "health-3")))))

    assert plugin.stop() == 0
    assert [path.name for path in kubelet.directory.iterdir()] == ["kubelet.sock"]


def test_devices_follow_a_fault_and_the_probes_do_not(start, kubelet, tree):
    plugin = start()
    tree.set_free_memory(1)
    wait_for_health(kubelet, "Unhealthy")
    assert "the devices are Unhealthy: freeMemory: " in plugin.log()
    assert plugin.get("/healthz")[0] == plugin.get("/readyz")[0] == 200
    assert "koordctl_device_plugin_healthy 0\n" in plugin.get("/metrics")[1]
    tree.set_free_memory(50)
    wait_for_health(kubelet, "Healthy")
    assert "Healthy again" in plugin.log()
    assert len(kubelet.lists) == 3


@pytest.mark.parametrize("exit_codes, closes", [([2, 0, 2, 2, 1, 2], False), ([3] * 5, False), ([0, 2, 2, 2], True)])
def test_it_takes_three_critical_samples_in_a_row(start, tree, tmp_path, exit_codes, closes):
    options, wait_for_samples = scripted(tree, tmp_path, exit_codes)
    plugin = start(*options)
    wait_for_samples()
    assert ("Unhealthy" in plugin.log()) == closes


def test_losing_sight_of_a_fault_is_no_recovery(start, kubelet, tree, tmp_path):
    tree.set_free_memory(1)
    plugin = start("--config", tree.configure({}))
    wait_for_health(kubelet, "Unhealthy")
    tree.write("proc/meminfo", "")
    scripted(tree, tmp_path, [0] * 4)[1]()
    assert "Healthy again" not in plugin.log()


def test_load_closes_the_node_only_once_a_reloaded_config_names_it(start, kubelet, tree):
    tree.set_load(99)
    plugin = start("--config", tree.configure({}))
    plugin.wait_for_log("load5 is critical")
    assert "koordctl_device_plugin_healthy 1\n" in plugin.get("/metrics")[1]

    tree.configure({"load5": True})
    wait_for_health(kubelet, "Unhealthy")

    tree.configure({"load5": {"critical": "abc"}})
    plugin.wait_for_log("keeping the old config")
    assert kubelet.health() == {"Unhealthy"}
    tree.set_load(1)
    wait_for_health(kubelet, "Healthy")


@pytest.mark.parametrize("names_a_state", [True, False])
def test_a_sick_node_stays_closed_through_a_restart(start, kubelet, tree, names_a_state):
    state = ["--state", tree.state] if names_a_state else []
    tree.set_free_memory(1)
    plugin = start(*state)
    wait_for_health(kubelet, "Unhealthy")
    plugin.stop()
    kubelet.lists.clear()
    start(*state)
    assert set(kubelet.lists[0].values()) == {"Unhealthy"}


def test_it_waits_for_a_kubelet_that_is_absent_or_refuses(start, kubelet):
    kubelet.stop()
    plugin = start(registers=False)
    plugin.wait_for_log("waiting for the kubelet")
    assert (plugin.get("/healthz")[0], plugin.get("/readyz")[0]) == (200, 503)
    kubelet.refusals = 2
    kubelet.start()
    wait_for_health(kubelet, "Healthy")
    assert plugin.log().count("not now") == 1


def test_it_registers_again_when_the_stream_ends_and_the_sockets_stay(start, kubelet):
    start().wait_for_log("registered")
    kubelet.end_stream()
    wait_for("a second registration", lambda: len(kubelet.registrations) == 2)


@pytest.mark.parametrize("first_to_stop", [0, 1])
def test_of_two_instances_the_one_that_stays_has_the_socket_and_registers_again(start, kubelet, first_to_stop):
    plugins = [start(), start()]
    plugins[0].wait_for_log("standing by")
    assert plugins.pop(first_to_stop).stop() == 0
    wait_for("a third registration", lambda: len(kubelet.registrations) == 3)
    assert len(list(kubelet.directory.glob("*.sock"))) == 2
    assert kubelet.call("GetDevicePluginOptions")


def test_a_takeover_never_leaves_the_path_without_a_socket(start, kubelet):
    in_delete = 0x200
    older = start()
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as deletions:
        assert libc.inotify_add_watch(deletions.fileno(), bytes(kubelet.directory), in_delete) >= 0
        start()
        older.wait_for_log("standing by")
        assert deletions.read(4096) is None


def test_the_largest_device_list_fits_and_one_more_is_refused(koordctl, start, kubelet, tree):
    def refusal(devices):
        return koordctl("device-plugin", "serve", "--plugin-dir", kubelet.directory, "--devices", devices, exit_code=2)

    most = int(re.search(r"at most (\d+) fit", refusal(10 ** 9).stderr)[1])
    assert "4 MiB" in refusal(most + 1).stderr
    # gRPC's default limit, which this kubelet keeps, is the real one's.
    tree.set_free_memory(1)
    start("--devices", str(most))
    wait_for_health(kubelet, "Unhealthy")


@pytest.mark.parametrize("option, value", [
    ("--resource-name", "health"), ("--resource-name", "kubernetes.io/health"), ("--resource-name", "Example.com/a"),
    ("--socket", "kubelet.sock"), ("--socket", "../a.sock"), ("--socket", "a" * 108), ("--devices", "0")])
def test_what_the_kubelet_would_refuse_is_bad_usage(koordctl, tmp_path, option, value):
    assert option in koordctl("device-plugin", "serve", "--plugin-dir", tmp_path, option, value, exit_code=2).stderr


def test_the_kubelets_path_to_the_socket_must_fit_too(koordctl, start, kubelet):
    longest = 107 - len("/var/lib/kubelet/device-plugins/")
    done = koordctl("device-plugin", "serve", "--plugin-dir", kubelet.directory, "--socket", "a" * (longest + 1),
                    exit_code=2)
    assert "/var/lib/kubelet/device-plugins/aaa" in done.stderr
    start("--socket", "a" * longest)


@pytest.fixture
def refused(koordctl, kubelet, tree):
    """The error of a plugin that does not start."""
    return lambda *arguments: koordctl("device-plugin", "serve", *tree.options(), "--plugin-dir", kubelet.directory,
                                       *arguments, exit_code=(2, 3), timeout=60).stderr


def test_a_file_in_the_sockets_place_is_left_alone(refused, kubelet):
    (kubelet.directory / "kubelet_internal_checkpoint").write_text("theirs")
    assert "kubelet_internal_checkpoint" in refused("--socket", "kubelet_internal_checkpoint")
    assert (kubelet.directory / "kubelet_internal_checkpoint").read_text() == "theirs"


def test_the_socket_of_another_resource_is_left_alone(start, refused, kubelet):
    start("--resource-name", "example.com/theirs", "--socket", "shared.sock")
    before = (kubelet.directory / "shared.sock").stat()
    assert "another program listens" in refused("--socket", "shared.sock")
    assert (kubelet.directory / "shared.sock").stat().st_mtime_ns == before.st_mtime_ns


def test_a_named_socket_is_taken_from_a_dead_program_and_from_an_older_instance(start, kubelet):
    with socket.socket(socket.AF_UNIX) as leftover:
        leftover.bind(str(kubelet.directory / "ours.sock"))
    older = start("--socket", "ours.sock")
    start("--socket", "ours.sock")
    older.wait_for_log("standing by")


@pytest.mark.parametrize("name", ["ours.sock", "kubelet.sock"])
def test_the_state_cannot_take_a_sockets_place(refused, kubelet, name):
    kubelet.stop()
    assert "two outputs" in refused("--socket", "ours.sock", "--state", kubelet.directory / name)


@pytest.mark.needs("no-sanitizer")
def test_memory_and_descriptors_stay_flat_through_restarts_of_the_kubelet(start, kubelet):
    plugin = start()

    def restart(times):
        for _ in range(times):
            before = len(kubelet.registrations)
            kubelet.stop()
            kubelet.start()
            wait_for("a registration", lambda: len(kubelet.registrations) > before)
        # A sweep holds a few files for a moment.
        return map(min, zip(*(time.sleep(0.05) or plugin.footprint() for _ in range(10))))

    (memory, descriptors), (memory_after, descriptors_after) = restart(5), restart(20)
    print(f"{memory} KiB and {descriptors} descriptors, then {memory_after} KiB and {descriptors_after}")
    # gRPC closes a connection in its own time. A leak would be one for each of the twenty restarts.
    assert descriptors_after - descriptors < 5
    assert memory_after < memory + 2048
