"""What workloads multiply: pods, claims, and each pod's copy of its template."""
import resource

import pytest

from simulate.objects import node, pod, simulate, workload

CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}


def capped(mebibytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20, mebibytes << 20))


def with_claim_templates():
    obj = workload("StatefulSet", "db", 100_000)
    obj["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": f"data{i}"}, "spec": CLAIM} for i in range(100)]
    return obj


def with_ephemeral_volumes():
    volumes = [{"name": f"data{i}", "ephemeral": {"volumeClaimTemplate": {"spec": CLAIM}}} for i in range(100)]
    return workload("Deployment", "web", 100_000, volumes=volumes)


def with_metadata(replicas, **metadata):
    obj = workload("Deployment", "web", replicas)
    for key, entries in metadata.items():
        obj["spec"]["template"]["metadata"].setdefault(key, {}).update(entries)
    return obj


@pytest.mark.needs("no-sanitizer")
@pytest.mark.parametrize("obj, words", [
    (with_claim_templates(), "spec.replicas: takes the input past the limit of 1000000 claims"),
    (with_ephemeral_volumes(), "1000000 claims"),
    (with_metadata(999_999, labels={f"label{i}": "value" for i in range(30)}), "limit of 2 GiB"),
    (with_metadata(20_000, annotations={"koordinator.sh/note": "x" * 200_000}), "limit of 2 GiB"),
    (workload("Job", "batch", 1_000_001), "spec.parallelism: takes the input past the limit of 1000000 pods"),
], ids=["claim templates", "ephemeral volumes", "labels", "annotation", "job"])
def test_a_small_file_cannot_take_all_memory(koordctl, saved, obj, words):
    assert words in koordctl("simulate", "-f", saved([node("a"), obj]), exit_code=2, preexec_fn=capped(1024)).stderr


@pytest.mark.needs("no-sanitizer")
def test_copies_of_a_pod_count_too(koordctl, saved):
    large = pod("web", cpu="0", memory="0")
    large["metadata"]["annotations"] = {"koordinator.sh/note": "x" * 200_000}
    nodes = saved([node(f"n{i}") for i in range(200)])
    done = koordctl("simulate", "capacity", "-f", nodes, "--copies-of", saved(large), exit_code=2,
                    preexec_fn=capped(1024))
    assert "limit of 2 GiB" in done.stderr


def test_a_daemon_set_counts_only_the_nodes_that_it_selects(koordctl):
    nodes = [node(f"n{i}", labels={"pool": f"p{i % 500}"}) for i in range(2000)]
    daemon_sets = [workload("DaemonSet", f"agent{i}", nodeSelector={"pool": f"p{i}"}) for i in range(501)]
    assert simulate(koordctl, nodes + daemon_sets)["summary"]["placed"] == 2000


@pytest.mark.needs("no-sanitizer")
def test_running_out_of_memory_is_an_error_with_a_message(koordctl, saved):
    objects = saved([node("a"), workload("Deployment", "web", 900_000)])
    assert "out of memory" in koordctl("simulate", "-f", objects, exit_code=3, preexec_fn=capped(200)).stderr
