"""cpuRequest, memRequest and podNum from files. tests/system has the kubelet and the API server as sources."""
import json
import subprocess

import pytest

from health.node_tree import by_name


def node(name="n1"):
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name},
            "status": {"allocatable": {"cpu": "4", "memory": "1000Mi", "pods": "4"}}}


def container(cpu, memory="0", **fields):
    return {"name": f"c{cpu}", "image": "x", "resources": {"requests": {"cpu": cpu, "memory": memory}}} | fields


def pod(name, *containers, on="n1", phase="Running", **spec):
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "status": {"phase": phase},
            "spec": {"nodeName": on, "containers": list(containers)} | spec}


@pytest.fixture
def run(health):
    def run(objects, *arguments, **options):
        return health("--only", "cpuRequest,memRequest,podNum", "-f", "-", "-o", "json", *arguments,
                      stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}), **options)

    return run


def values(done):
    return [(result["status"], result["value"]) for result in json.loads(done.stdout)["checks"]]


def test_requests_are_counted_as_the_scheduler_counts_them(run):
    sidecar, setup = container("500m", restartPolicy="Always"), container("2")
    done = run([node(), pod("staged", container("1", "900Mi"), initContainers=[sidecar, setup]),
                pod("heavy", container("1", "50Mi"), overhead={"cpu": "200m"}), pod("a", container("0")),
                pod("b", container("0"), phase="Pending"), pod("done", container("9"), phase="Succeeded"),
                pod("elsewhere", container("9"), on="n2"), pod("unplaced", container("9"), on=None)])
    assert values(done) == [("warning", 92.5), ("warning", 95), ("warning", 100)]
    assert "2500m by default/staged" in by_name(json.loads(done.stdout))["cpuRequest"]["message"]


def test_one_node_is_picked_out_of_a_cluster(run):
    cluster = [node("n1"), node("n2"), pod("a", container("1")), pod("b", container("2"), on="n2")]
    assert values(run(cluster, "--kube-node", "n2"))[0] == ("ok", 50)
    assert "--kube-node" in run(cluster, "--kube-node", "n3", exit_code=2).stderr


def test_without_the_node_they_are_unknown(run):
    assert values(run([pod("a", container("1"))], exit_code=3)) == [("unknown", None)] * 3


def test_an_empty_file_beside_the_node_is_not_a_node_without_pods(health, tmp_path):
    (tmp_path / "node.json").write_text(json.dumps(node()))
    (tmp_path / "pods.json").touch()
    done = health("--only", "podNum", "-f", tmp_path / "node.json", "-f", tmp_path / "pods.json", exit_code=2)
    assert "pods.json" in done.stderr


def test_a_snapshot_without_pods_is_not_a_node_without_pods(health):
    snapshot = {"apiVersion": "koordctl/v1", "kind": "List", "items": [node()], "skipped": ["pods"]}
    assert "without pods" in health("--only", "podNum", "-f", "-", stdin=json.dumps(snapshot), exit_code=2).stderr


def test_a_doubtful_value_is_logged_once(koordctl, tree, tmp_path):
    dump = tmp_path / "dump.json"
    dump.write_text(json.dumps({"kind": "List", "items": [node(), pod("a", container("1", "512m"))]}))
    command = [koordctl.path, "health", *tree.options(), "--only", "memRequest", "-f", dump, "--watch", "--interval",
               "1ms", "-o", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watch:
        reports = [watch.stdout.readline() for _ in range(3)]
        watch.terminate()
        log = watch.communicate()[1]
    assert all(reports)
    assert log.count("warning") == 1 and "resources.requests.memory" in log


def test_a_bad_pod_is_bad_input(run):
    assert "resources.requests.cpu" in run([node(), pod("a", container("lots"))], exit_code=2).stderr
