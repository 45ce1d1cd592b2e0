"""The recipes of the docs that reach the API server, under Node authorization and NodeRestriction."""

import json
import re
import shlex

import pytest

from health.node_tree import NodeTree, by_name
from testbed import NODE, pod_manifest, wait_for

NODE_PATH = f"/api/v1/nodes/{NODE}"
TAINT = {"key": "koordctl.koordinator.sh/unhealthy", "effect": "NoSchedule"}
KUBELET_CONF = "/etc/kubernetes/kubelet.conf"
REQUESTS = ["cpuRequest", "memRequest", "podNum"]


@pytest.fixture(scope="module")
def bed(start_testbed):
    bed = start_testbed(api=True)
    bed.create_pod(pod_manifest("sized", resources={"requests": {"cpu": "170m", "memory": "64Mi"}}))
    return bed


@pytest.fixture
def tree(tmp_path):
    return NodeTree(tmp_path)


@pytest.fixture
def recipe(bed, koordctl, tree):
    """Runs the command or the options that a page shows, on the tree and with the testbed's files for the node's."""
    def run(page, pattern, *more):
        shown = re.search(pattern, (koordctl.project / page).read_text(), re.MULTILINE)[0]
        files = {KUBELET_CONF: bed.kubelet_kubeconfig, "/etc/koordctl/kubeconfig": bed.dir / "cron",
                 "/run/koordctl/health.json": tree.state}
        words = [files.get(word, word) for word in shlex.split(shown.removeprefix("koordctl health "), comments=True)]
        return bed.run(koordctl.path, "health", *words, *tree.options(), "--kube-timeout", "5m",
                       "--only", ",".join(["freeMemory", *REQUESTS]), *more, check=False)

    return run


def condition(bed):
    return next(one for one in bed.api("GET", NODE_PATH)["status"]["conditions"] if one["type"] == "HealthProblem")


def taints(bed):
    return bed.api("GET", NODE_PATH)["spec"].get("taints", [])


@pytest.mark.parametrize("page, pattern", [("docs/cron-sweep.md", f"--kubeconfig {KUBELET_CONF}(?=`)"),
                                           ("man/koordctl-kubernetes.7.scd", "^koordctl health .*")])
def test_the_kubelets_credentials_give_the_node_and_its_pods(bed, recipe, page, pattern):
    bed.wait_running("sized")
    checks = by_name(json.loads(recipe(page, pattern, "-o", "json").stdout))
    assert [checks[name]["status"] for name in REQUESTS] == ["ok"] * 3
    assert "170m by default/sized" in checks["cpuRequest"]["message"]


def test_the_kubelets_credentials_publish_for_its_own_node_and_never_taint(bed, recipe, tree):
    publish = ["docs/cron-sweep.md", f"--kubeconfig {KUBELET_CONF} --publish"]
    tree.set_free_memory(1)
    done = recipe(*publish)
    assert (done.returncode, done.stderr, condition(bed)["reason"]) == (1, "", "HealthCritical")
    assert "HealthCritical" in [event["reason"] for event in bed.api("GET", "/api/v1/events")["items"]]

    taint = ["--taint", "--state", tree.state, "--unhealthy-after", "1"]
    assert "NodeRestriction" in recipe(*publish, *taint).stderr
    assert "is not allowed to modify taints" in recipe(*publish, *taint, "--max-tainted", "100%").stderr
    assert taints(bed) == []

    bed.api("POST", "/api/v1/nodes", {"metadata": {"name": "other"}})
    assert "403" in recipe(*publish, "--kube-node", "other").stderr
    bed.api("DELETE", "/api/v1/nodes/other")


def test_the_cron_job_taints_with_the_role_of_the_examples(bed, koordctl, recipe, tree):
    bed.kubectl("apply", "-f", koordctl.project / "examples/rbac/cron-taint.yaml")
    administrator = json.loads(bed.kubeconfig.read_text())["users"][0]["user"]
    bed.write_kubeconfig("cron", administrator | {"as": "cron", "as-groups": ["koordctl-health"]})
    wait_for("the role", lambda: bed.run("kubectl", f"--kubeconfig={bed.dir}/cron", "get", "--raw", NODE_PATH,
                                         check=False).returncode == 0)

    def mails_of(runs):
        done = [recipe("docs/cron-sweep.md", "^koordctl health .* --taint$") for _ in range(runs)]
        assert [one.stderr for one in done] == [""] * runs
        return [one.stdout for one in done if one.stdout]

    tree.set_free_memory(1)
    assert len(mails_of(3)) == 1 and taints(bed) == [TAINT]
    tree.set_free_memory(50)
    assert len(mails_of(2)) == 1 and taints(bed) == [] and condition(bed)["reason"] == "HealthOK"


def test_the_readers_role_lists_the_fleet(bed, koordctl):
    bed.kubectl("apply", "-k", koordctl.project / "deploy/snapshot-reader")
    bed.kubectl("create", "clusterrolebinding", "reader", "--clusterrole=koordctl-snapshot-reader", "--user=reader")
    administrator = json.loads(bed.kubeconfig.read_text())["users"][0]["user"]
    config = bed.write_kubeconfig("reader", administrator | {"as": "reader"})
    wait_for("the list", lambda: "1 node: " in bed.run(koordctl.path, "health", "fleet", "--kubeconfig", config,
                                                       check=False).stdout)
