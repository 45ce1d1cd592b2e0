"""A marker is planted wherever a secret can be, and must reach no output, log, status page or file."""
import copy
import json
import random

import pytest

from mocks import nri, proxy
from mocks.objects import (BATCH_SPEC, DEVICES, RATIO, RESERVATION, RESOURCE_STATUS, SYSTEM_CPUS, batch, cpu_qos, node,
                           pod)
from mocks.protobuf import entries
from testbed import wait_for

GATES = "AllAlpha=true"
# What names an object, a container or a cgroup is printed on purpose.
NAMES = {"name", "namespace", "uid", "nodeName", "containerID", "labels", "kind", "apiVersion"}
POD_ANNOTATIONS = {
    RESOURCE_STATUS: {"cpuset": "2-3", "numaNodeResources": [{"node": 0, "resources": {"cpu": "2"}}]},
    BATCH_SPEC: {"containers": {"main": batch(500, 1000, "1Gi")}},
    DEVICES: {"gpu": [{"minor": 1, "id": "GPU-1", "resources": {"koordinator.sh/gpu-memory-ratio": 50,
                                                                "koordinator.sh/gpu-memory": "1Gi"}}]},
    "koordinator.sh/cpuQOS": {"enable": True, "groupIdentity": 1},
    "koordinator.sh/networkQOS": {"ingressLimit": "10M", "egressLimit": "1G"}}
NODE_ANNOTATIONS = {RESERVATION: {"reservedCPUs": "0"}, SYSTEM_CPUS: {"cpuset": "1", "cpusetExclusive": True},
                    RATIO: "1.5"}
TOPOLOGY_ANNOTATIONS = {
    "node.koordinator.sh/cpu-shared-pools": [{"node": 0, "cpuset": "4-7"}],
    "node.koordinator.sh/cpu-topology": {"detail": [
        {"id": cpu, "core": cpu, "socket": 0, "node": 0} for cpu in range(8)]},
    "kubelet.koordinator.sh/cpu-manager-policy": {"policy": "none"}}


def paths_in(value, path=()):
    """Of every member and item, at any depth, that is no name."""
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        if key not in NAMES:
            yield (*path, key)
            yield from paths_in(child, (*path, key))


class Planter:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.marker = "Zq" + "".join(self.random.choices("abcdefghijkmnpqrstuvwxyz", k=8))

    def pod(self, annotations=POD_ANNOTATIONS):
        """It is valid, and has the marker in each place that people keep secrets in."""
        marker = self.marker
        item = pod("web", self.random.choice(["LS", "BE"]), {"main": batch(500, 1000, "1Gi")}, annotations,
                   {"koordinator.sh/gpu-isolation-provider": "HAMi-core"}, kube_qos="Burstable")
        item["metadata"]["annotations"] |= {"example.com/token": marker, "example.koordinator.sh/token": marker,
                                            "kubectl.kubernetes.io/last-applied-configuration": f'{{"a": "{marker}"}}'}
        item["spec"]["containers"][0] |= {
            "image": "web", "command": ["run", marker], "args": [f"--password={marker}"],
            "env": [{"name": "TOKEN", "value": marker}],
            "livenessProbe": {"httpGet": {"port": 80, "httpHeaders": [{"name": "Authorization", "value": marker}]}}}
        item["spec"] |= {"restartPolicy": "Always",
                         "volumes": [{"name": "v", "csi": {"driver": "d", "volumeAttributes": {"key": marker}}}]}
        item["status"] |= {"message": marker}
        item["status"]["containerStatuses"][0]["lastState"] = {"terminated": {"exitCode": 1, "message": marker}}
        return item

    def objects(self, of_pod=POD_ANNOTATIONS, of_node=NODE_ANNOTATIONS, of_topology=TOPOLOGY_ANNOTATIONS):
        slo = cpu_qos("ls", "be", groupIdentity=1)
        slo["spec"]["resourceQOSStrategy"]["policies"]["netQOSPolicy"] = "terway-qos"
        slo["spec"]["systemStrategy"] = {"totalNetworkBandwidth": "10G"}
        topology = node(of_topology) | {"apiVersion": "topology.node.k8s.io/v1alpha1", "kind": "NodeResourceTopology"}
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"key": self.marker}}
        return [self.pod(of_pod), node(of_node | {"example.com/token": self.marker}), slo, topology, secret]

    def with_each_value_replaced(self, value):
        for path in paths_in(value):
            changed = parent = copy.deepcopy(value)
            for key in path[:-1]:
                parent = parent[key]
            parent[path[-1]] = self.random.choice([self.marker] * 3 + [[self.marker], {"key": self.marker}])
            yield changed

    def bad_annotations(self, annotations):
        yield from self.with_each_value_replaced(annotations)
        for key in annotations:
            yield annotations | {key: self.broken(json.dumps({"token": self.marker}))}

    def bad_pods(self):
        return map(self.pod, self.bad_annotations(POD_ANNOTATIONS))

    def broken(self, text):
        """Damaged just before, in or just after one of its markers."""
        start = self.random.choice([at for at in range(len(text)) if text.startswith(self.marker, at)])
        at = self.random.choice([start - 1, start, start + len(self.marker), start + len(self.marker) + 1])
        return text[:at] + self.random.choice(['"', "\\q", "\0", "{{", "]", "\t*", "!"]) + \
            self.random.choice([text[at:], text[at:at + len(self.marker) + 1]])

    def bad_texts(self):
        yaml = (f"apiVersion: v1\nkind: Pod\nmetadata: {{name: web, uid: web-uid}}\nspec:\n  containers:\n"
                f"  - name: main\n    args: [\"{self.marker}\"]\n    env:\n    - name: TOKEN\n"
                f"      value: '{self.marker}'\n")
        for _ in range(15):
            yield self.broken(json.dumps({"apiVersion": "v1", "kind": "List", "items": self.objects()}))
            yield self.broken(yaml)
        yield from (self.marker, f"PASSWORD={self.marker}\n", f"token: {self.marker}\n", f"a: *{self.marker}\n",
                    f"a: !{self.marker} b\n", f"a: {{{{ .{self.marker} }}}}\n")

    def check(self, *texts):
        for text in texts:
            assert self.marker.lower() not in text.lower()

    def check_files(self, tree):
        self.check(*(f"{path}\n{path.read_text() if path.is_file() else ''}" for path in tree.root.rglob("*")))


@pytest.fixture(params=[1, 2])
def planter(request):
    return Planter(request.param)


@pytest.fixture
def tree(make_node, planter):
    tree = make_node(bvt=True)
    tree.start(planter.pod())
    return tree


def run_checked(tree, planter, verb, *flags):
    done = tree.run(verb, *flags, gates=GATES if verb in ("plan", "apply") else "", exit_code=(0, 1, 2, 3))
    planter.check(done.stdout, done.stderr)
    return done.returncode


def run_some_command(tree, planter):
    verb = planter.random.choice(["plan", "plan", "apply", "apply", "show"])
    return run_checked(tree, planter, verb, "-o", planter.random.choice(["text", "json"]))


def test_every_command_on_good_input(koordctl, tree, planter):
    tree.give(*planter.objects())
    for output in ("text", "json"):
        for verb, *flags in (["plan"], ["plan", "--assume=v2-systemd"], ["apply"], ["plan", "--check"], ["show"],
                             ["doctor"], ["undo", "--dry-run"], ["top", "-f", tree.input],
                             ["explain", "web", "-f", tree.input, f"--feature-gates={GATES}"]):
            assert run_checked(tree, planter, verb, *flags, "-o", output) == 0
    assert "default/web" in tree.journal.read_text() and tree.path("/var/lib/terway/qos/pod.json").exists()
    assert run_checked(tree, planter, "pause", "web") == 0
    planter.check_files(tree)
    assert [run_checked(tree, planter, *words) for words in (["resume", "web"], ["undo"])] == [0, 0]
    # LSR without --cpus is refused, so these make no cgroup on this machine.
    for words in (["--", "login", f"--password={planter.marker}"], ["login", f"--password={planter.marker}"]):
        planter.check(koordctl("hook", "exec", "--qos", "LSR", *words, exit_code=2).stderr)


def test_malformed_annotations(tree, planter):
    codes = set()
    for place, annotations in (("of_pod", POD_ANNOTATIONS), ("of_node", NODE_ANNOTATIONS),
                               ("of_topology", TOPOLOGY_ANNOTATIONS)):
        for bad in planter.bad_annotations(annotations):
            tree.give(*planter.objects(**{place: bad}))
            codes.add(run_some_command(tree, planter))
    assert codes == {0, 1, 2}
    planter.check_files(tree)


def test_values_of_the_wrong_type(tree, planter):
    codes = set()
    for objects in planter.with_each_value_replaced(planter.objects()):
        tree.give(*objects)
        codes.add(run_some_command(tree, planter))
    assert {0, 2} <= codes
    planter.check_files(tree)


def test_text_that_cannot_be_parsed(tree, planter):
    codes = []
    for text in planter.bad_texts():
        tree.input.write_text(text)
        codes.append(run_some_command(tree, planter))
    assert codes.count(2) > len(codes) / 2
    planter.check_files(tree)


@pytest.mark.parametrize("file", ["koordctl/hook-journal.json", "koordctl/hook-paused.json",
                                  "kubelet/cpu_manager_state"])
def test_a_strangers_text_in_a_file_of_the_node(tree, planter, file):
    tree.give(*planter.objects())
    marker = planter.marker
    for text in (marker, json.dumps({"apiVersion": marker, "policyName": "static", "entries": {"u": {"c": marker}}}),
                 json.dumps({"apiVersion": "koordctl/v1", "kind": [marker], "policyName": [marker]})):
        tree.put(f"/var/lib/{file}", text)
        for verb in ("apply", "undo", "doctor"):
            run_checked(tree, planter, verb)


def check_daemon(daemon, tree, planter):
    daemon.wait_for_passes()
    planter.check(*(daemon.get(page)[1] for page in ("/metrics", "/healthz", "/readyz")))
    planter.check_files(tree)
    assert daemon.stop() == 0
    planter.check(daemon.log())


def answer_of(call, *arguments):
    """What a runtime would log of the call: only its error."""
    try:
        call(*arguments)
    except (nri.CallError, proxy.CallError) as error:
        return str(error)
    return ""


@pytest.mark.parametrize("flag", ["--dry-run", "--runtime-hooks-plugin-failure-policy=Fail"])
def test_nri_calls(tree, planter, flag):
    marker = planter.marker
    tree.give(*planter.objects()[1:])
    runtime = nri.Runtime(tree)
    daemon = tree.serve("-v", flag, nri=True, gates=GATES)
    link = runtime.accept()

    def fields(item):
        container = nri.container(tree, item, environment=[f"TOKEN={marker}", f"NVIDIA_VISIBLE_DEVICES={marker}"])
        return nri.sandbox(tree, item), container | {6: entries({"token": marker}), 7: ["run", marker]}

    configs = (marker, f"args: {marker}", f"events: [{marker}]", f"args: ['{marker}")
    errors = [answer_of(link.call, "Configure", {1: config}) for config in configs]
    link.shake_hands(*([part] for part in fields(planter.pod())))
    for item in (planter.pod(), *planter.bad_pods()):
        sandbox, container = fields(item)
        errors += [answer_of(link.event, nri.RUN_SANDBOX, sandbox), answer_of(link.create, sandbox, container),
                   answer_of(link.update, sandbox, container)]
    for method in ("Synchronize", "CreateContainer", "StateChange"):
        errors.append(answer_of(link.call, method, b"\x0a\x7f" + marker.encode()))
    assert any(errors) and "created without NVIDIA_VISIBLE_DEVICES=1" in daemon.log()
    planter.check(*errors)
    link.socket.sendall(nri.frames(1, 3, 1, b"\xff\xff" + marker.encode()))
    daemon.wait_for_log("not a ttrpc request")
    check_daemon(daemon, tree, planter)


@pytest.mark.needs("grpcio")
def test_proxy_calls(tree, planter):
    tree.give(*planter.objects()[1:])
    daemon = tree.serve("-v", "--runtime-hooks-plugin-failure-policy=Fail", proxy=True, gates=GATES)
    daemon.wait_for_log("serving the runtime proxy")

    def request(item):
        return proxy.container_request(tree, item, {}) | {9: entries({"TOKEN": planter.marker})}

    # The proxy drops what is not echoed, so the marker must go back to it.
    assert proxy.call(tree, "PreCreateContainerHook", request(planter.pod())).mapping(4)["TOKEN"] == planter.marker
    errors = [answer_of(proxy.call, tree, "PreCreateContainerHook", b"\x0a\x7f" + planter.marker.encode())]
    for item in planter.bad_pods():
        errors += [answer_of(proxy.call, tree, "PreRunPodSandboxHook", proxy.sandbox_request(tree, item)),
                   answer_of(proxy.call, tree, "PreCreateContainerHook", request(item))]
    assert errors[0] and any(errors[1:])
    planter.check(*errors)
    check_daemon(daemon, tree, planter)


def test_a_daemons_files_and_lists(tree, planter, kubelet):
    odd_pods = [item for item in planter.with_each_value_replaced(planter.pod()) if item != planter.pod()]
    kubelet.pods = [planter.pod(), *odd_pods, *planter.bad_pods()]
    tree.give(*planter.objects()[1:])
    assert run_checked(tree, planter, "plan", kubelet.flag) == 1
    daemon = tree.serve("-v", kubelet.flag, gates=GATES)
    daemon.wait_for_passes()
    assert daemon.metric("problems") > 0
    wait_for("the inputs to be kept", tree.journal.with_name("hook-inputs.json").exists)
    tree.input.write_text(planter.marker)
    daemon.wait_for_log("cannot read the files")
    for kubelet.body in (planter.marker, f'{{"items": [{{"a": "{planter.marker}', f'{{"items": "{planter.marker}"}}'):
        errors = daemon.metric("input_errors_total")
        wait_for("failed lists", lambda: daemon.metric("input_errors_total") > errors + 1)
    check_daemon(daemon, tree, planter)
