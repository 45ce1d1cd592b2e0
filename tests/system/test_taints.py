"""--max-tainted with 50 agents at a real API server, each with the roles of deploy/ and a token for its own Node.

KOORD_TAINT_STORMS=N plays more random storms than the one of CI.
"""

import json
import os
import random
import subprocess

import pytest

from health.node_tree import NodeTree
from testbed import wait_for

NODES = [f"n{number}" for number in range(50)]
ALLOWED = 10  # the default, 20%
TAINT = {"key": "koordctl.koordinator.sh/unhealthy", "effect": "NoSchedule"}
ACCOUNT = "/api/v1/namespaces/kube-system/serviceaccounts/koordctl-device-plugin"
LEASE = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/koordctl-health-taints"
CLAIMS = "koordctl.koordinator.sh/taint-claims"


def is_tainted(node):
    return TAINT in node["spec"].get("taints", [])


class Fleet:
    def __init__(self, bed, koordctl):
        self.bed, self.koordctl = bed, koordctl
        self.trees = {True: NodeTree(bed.dir / "sick"), False: NodeTree(bed.dir / "well")}
        self.trees[True].set_free_memory(1)
        self.first_version = bed.api("GET", "/api/v1/nodes")["metadata"]["resourceVersion"]
        self.marks = 0
        for name in NODES:
            uid = bed.api("POST", "/api/v1/nodes", {"metadata": {"name": name}})["metadata"]["uid"]
            request = {"spec": {"expirationSeconds": 86400,
                                "boundObjectRef": {"apiVersion": "v1", "kind": "Node", "name": name, "uid": uid}}}
            bed.write_kubeconfig(name, {"token": bed.api("POST", f"{ACCOUNT}/token", request)["status"]["token"]})

    def start(self, sick_by_name):
        """Starts a sweep on each of these nodes. Each waits for the end of its config, which all get together."""
        agents = {name: self.bed.spawn(
            self.koordctl.path, "health", *self.trees[is_sick].options(), "--config", "-", "--publish", "--taint",
            "--kubeconfig", self.bed.dir / name, "--kube-node", name, "--kube-timeout", "5m", "--quiet",
            "--state", f"/run/{name}.json", "--unhealthy-after", "1", "--healthy-after", "1",
            stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            for name, is_sick in sick_by_name.items()}
        for agent in agents.values():
            # More than a pipe holds, so this returns once the agent is reading.
            agent.stdin.write('{"freeMemory": true}' + " " * 100_000)
            agent.stdin.flush()
        for agent in agents.values():
            agent.stdin.close()
        return agents

    def sweep(self, names, is_sick):
        for agent in self.start(dict.fromkeys(names, is_sick)).values():
            with agent:
                log = agent.stderr.read()
            assert agent.returncode == is_sick and "error" not in log, log

    def tainted(self):
        return {node["metadata"]["name"] for node in self.bed.api("GET", "/api/v1/nodes")["items"] if is_tainted(node)}

    def set_taints(self, name, taints):
        self.bed.api("PATCH", f"/api/v1/nodes/{name}", {"spec": {"taints": taints}})

    def most_ever_tainted(self):
        """From every version that any Node has had."""
        self.marks += 1
        last = self.bed.api("PATCH", "/api/v1/nodes/n0", {"metadata": {"labels": {"mark": str(self.marks)}}})
        path = f"/api/v1/nodes?watch=1&timeoutSeconds=300&resourceVersion={self.first_version}"
        now, most = {}, 0
        with self.bed.spawn("kubectl", "get", "--raw", path, stdout=subprocess.PIPE) as watch:
            for line in watch.stdout:
                node = json.loads(line)["object"]
                now[node["metadata"]["name"]] = is_tainted(node)
                most = max(most, sum(now.values()))
                if node["metadata"]["resourceVersion"] == last["metadata"]["resourceVersion"]:
                    watch.terminate()
                    return most
        pytest.fail("the watch ended before the last change")

    def let_a_minute_pass(self):
        claims = json.loads(self.bed.api("GET", LEASE)["metadata"]["annotations"][CLAIMS])
        text = json.dumps(claims | {"checkedAt": "2020-01-01T00:00:00Z"})
        self.bed.api("PATCH", LEASE, {"metadata": {"annotations": {CLAIMS: text}}})


@pytest.fixture(scope="module")
def fleet(start_testbed, koordctl):
    # A watch then replays all of etcd's history. The cache would forget some, and drops a watcher that falls behind.
    bed = start_testbed(api=True, node=False, api_flags=["--watch-cache=false", "--etcd-compaction-interval=0"])
    deploy = os.path.relpath(koordctl.project / "deploy", bed.dir)
    overlay = {"resources": [f"{deploy}/device-plugin"], "components": [f"{deploy}/taint"]}
    (bed.dir / "kustomization.yaml").write_text(json.dumps(overlay))
    bed.kubectl("apply", "-k", bed.dir)
    fleet = Fleet(bed, koordctl)
    as_agent = ["kubectl", f"--kubeconfig={bed.dir / NODES[-1]}", "get", "--raw"]
    for path in ("/api/v1/nodes", LEASE):
        wait_for("the roles", lambda: bed.run(*as_agent, path, check=False).returncode == 0, gap=1)
    return fleet


def test_fifty_nodes_fall_sick_at_once(fleet):
    # As an earlier release would have left them: with no claim.
    for name in NODES[:2]:
        fleet.set_taints(name, [TAINT])
    fleet.sweep(NODES, True)
    first = fleet.tainted()
    assert fleet.most_ever_tainted() == ALLOWED
    listed = json.loads(fleet.bed.run(fleet.koordctl.path, "health", "fleet", "-o", "json", check=False).stdout)
    assert listed["counts"] == {"critical": 50}
    withheld = fleet.bed.api("GET", "/api/v1/events?fieldSelector=reason=TaintWithheld")["items"]
    assert {event["involvedObject"]["name"] for event in withheld} == set(NODES) - first

    recovered, waiting = sorted(first)[:3], sorted(set(NODES) - first)[:10]
    fleet.sweep(recovered, False)
    fleet.sweep(waiting, True)
    assert len(fleet.tainted() & set(waiting)) == 3 and fleet.most_ever_tainted() == ALLOWED


@pytest.mark.parametrize("seed", range(int(os.environ.get("KOORD_TAINT_STORMS", 1))))
def test_no_storm_passes_the_limit_or_loses_room(fleet, seed):
    """Nodes fall sick and recover together, while agents are killed, Nodes change and taints are lifted by hand."""
    chance = random.Random(seed)
    tainted = sorted(fleet.tainted())
    sick = {name: chance.random() < 0.3 for name in tainted} | dict.fromkeys(
        chance.sample(sorted(set(NODES) - set(tainted)), 15), True)
    agents = fleet.start(sick)
    for step in range(30):
        name = chance.choice(sorted(sick))
        fleet.bed.api("PATCH", f"/api/v1/nodes/{name}", {"metadata": {"labels": {"step": f"{seed}-{step}"}}})
        if chance.random() < 0.15:
            agents[chance.choice(sorted(sick))].kill()
        if chance.random() < 0.1:
            fleet.set_taints(name, [])
    for agent in agents.values():
        with agent:
            agent.stderr.read()
    assert fleet.most_ever_tainted() <= ALLOWED

    # Each kubelet reports within minutes, which voids the claims of the agents that were killed.
    for name in sick:
        fleet.bed.api("PATCH", f"/api/v1/nodes/{name}", {"metadata": {"labels": {"step": None, "seed": str(seed)}}})
    fleet.let_a_minute_pass()
    waiting = sorted(set(NODES) - fleet.tainted())
    fleet.sweep(waiting[:1], True)
    fleet.sweep(waiting[1:ALLOWED + 2], True)
    assert len(fleet.tainted()) == ALLOWED == fleet.most_ever_tainted()
