"""A snapshot has what controllers and admission read, with digests in place of the rest."""
import copy
import json

import pytest

from manifests import manifest
from net.snapshots import snapshot_of
from simulate.objects import bound, node, pod, simulate, text_of, workload

pytestmark = pytest.mark.needs("curl")
DIGEST = "koordctl.koordinator.sh/template-digest"


def dumped(obj):
    obj = copy.deepcopy(obj)
    obj["metadata"]["uid"] = "uid-" + obj["metadata"]["name"]
    return obj


def owned(obj, name, owner):
    reference = {key: owner[key] for key in ("apiVersion", "kind")} | {"controller": True}
    reference |= {key: owner["metadata"][key] for key in ("name", "uid")}
    obj["metadata"] |= {"name": name, "ownerReferences": [reference]}
    return dumped(obj)


def with_password(obj, password):
    obj["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": "PASSWORD", "value": password}]
    return obj


@pytest.fixture
def digest_in_snapshot(koordctl, tmp_path):
    def take(obj):
        [item] = snapshot_of(koordctl, [obj], tmp_path)
        assert "PASSWORD" not in json.dumps(item)
        return item, item["spec"]["template"]["metadata"]["annotations"][DIGEST].split(":")[1]
    return take


def test_a_digest_follows_a_hidden_value_and_an_edit_of_the_snapshot(digest_in_snapshot):
    item, digest = digest_in_snapshot(dumped(with_password(workload("Deployment", "web"), "one")))
    assert digest_in_snapshot(dumped(with_password(workload("Deployment", "web"), "two")))[1] != digest
    assert digest_in_snapshot(item) == (item, digest)
    item["spec"]["template"]["spec"]["containers"][0]["image"] = "app:2"
    edited, edited_digest = digest_in_snapshot(item)
    assert edited_digest != digest and digest_in_snapshot(edited)[1] == edited_digest


def test_the_digest_of_a_template_is_the_one_in_stored_snapshots(digest_in_snapshot):
    """If this must change, so must the digest's version, or every stored snapshot would seem to roll out."""
    _, digest = digest_in_snapshot(dumped(with_password(workload("Deployment", "web"), "one")))
    assert digest == "333bed316fd823c22a66f82b89188b8ea9121818c3f6dc65c4f73afd354ae2e9"


def test_the_last_manifest_is_remembered_without_its_values(koordctl, tmp_path):
    last = with_password(workload("Job", "report", 1), "one")
    live = dumped(last)
    live["metadata"]["annotations"] = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(last)}
    items = snapshot_of(koordctl, [node("a"), live], tmp_path)
    assert "PASSWORD" not in json.dumps(items)
    koordctl("simulate", "-f", "-", stdin=text_of(items + [last]))
    changed = koordctl("simulate", "-f", "-", stdin=text_of(items + [with_password(last, "two")]), exit_code=2)
    assert "spec.template" in changed.stderr


def test_only_a_stateful_sets_finished_pods_are_kept(koordctl, tmp_path):
    pods = [dumped(bound(pod(name, labels=labels), "a")) | {"status": {"phase": phase}} for name, labels, phase in (
        ("db-0", {"statefulset.kubernetes.io/pod-name": "db-0"}, "Failed"),
        ("db-1", {"statefulset.kubernetes.io/pod-name": "db-1"}, "Running"), ("done", {}, "Succeeded"))]
    assert sorted(item["metadata"]["name"] for item in snapshot_of(koordctl, pods, tmp_path)) == ["db-0", "db-1"]


@pytest.mark.parametrize("data", [{"password": "one"}, {"spec": {"template": {"spec": [], "password": "one"}}}])
def test_another_controllers_revision_shows_nothing_and_does_no_harm(koordctl, tmp_path, data):
    revision = dumped(manifest("apps/v1", "ControllerRevision", "vm", "default", revision=1, data=data))
    items = snapshot_of(koordctl, [node("a"), revision], tmp_path)
    assert "password" not in json.dumps(items)
    assert koordctl("simulate", "-f", "-", stdin=text_of(items + [pod("new")])).stderr == ""


@pytest.mark.parametrize("password, made", [("one", 0), ("two", 1)])
def test_one_environment_value_rolls_out_from_a_snapshot(koordctl, tmp_path, password, made):
    live = dumped(with_password(workload("Deployment", "web", 1), "one"))
    replica_set = owned(with_password(workload("ReplicaSet", "web", 1), "one"), "web-1", live)
    running = owned(bound(pod("web", labels={"app": "web"}), "a"), "web-1-a", replica_set)
    items = snapshot_of(koordctl, [dumped(node("a")), live, replica_set, running], tmp_path)
    release = with_password(workload("Deployment", "web", 1), password)
    assert len(simulate(koordctl, items + [release])["pods"]) == made


def test_pod_security_sees_a_snapshots_template(koordctl, tmp_path):
    namespace = dumped(manifest("v1", "Namespace", "default"))
    namespace["metadata"]["labels"] = {"pod-security.kubernetes.io/enforce": "baseline"}
    live = dumped(workload("StatefulSet", "db", 1, hostPID=True, volumes=[{"name": "v", "hostPath": {"path": "/x"}}]))
    live["spec"]["template"]["spec"]["containers"][0]["securityContext"] = {"privileged": True}
    objects = [dumped(node("a")), namespace, live]
    [whole], [trimmed] = (simulate(koordctl, items, exit_code=1)["pods"]
                          for items in (objects, snapshot_of(koordctl, objects, tmp_path)))
    assert trimmed["message"] == whole["message"]
    assert all(words in whole["message"] for words in ("hostPID=true", "hostPath volumes", "privileged=true"))
