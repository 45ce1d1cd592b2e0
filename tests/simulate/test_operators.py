"""The kinds that make pods through an operator."""
import json
import re

import pytest
import yaml

from manifests import HOST, REQUIRED, manifest
from simulate.objects import budget, messages, node, placements, requested, simulate, text_of, workload
from simulate.test_autoscalers import hpa


def resources(cpu):
    return {"requests": {"cpu": cpu}}


def template(cpu, name="main"):
    return {"metadata": {"labels": {"app": "x"}},
            "spec": {"containers": [{"name": name, "image": "app:1", "resources": resources(cpu)}]}}


def with_template(cpu):
    return {"replicas": 3, "selector": {"matchLabels": {"app": "x"}}, "template": template(cpu)}


def ray(cpu):
    return {"headGroupSpec": {"template": template("0")},
            "workerGroupSpecs": [{"groupName": "gpu", "replicas": 0, "minReplicas": 1, "numOfHosts": 2,
                                  "template": template(cpu)}]}


def training(member):
    return lambda cpu: {member: {"Master": {"template": template(cpu)},
                                 "Worker": {"replicas": 2, "template": template(cpu)}}}


def sized(count):
    return lambda cpu: {count: 3, "resources": resources(cpu)}


RUNTIME = manifest("trainer.kubeflow.org/v1alpha1", "ClusterTrainingRuntime", "torch", spec={"template": {"spec": {
    "replicatedJobs": [{"name": "node", "template": {"spec": {"template": template("0", "node")}}}]}}})
# Each has three pods, of which one at least asks for the given cpu.
KINDS = {
    "argoproj.io/v1alpha1 Rollout": with_template,
    "monitoring.coreos.com/v1 Prometheus": lambda cpu: {"shards": 3, "resources": resources(cpu)},
    "monitoring.coreos.com/v1 Alertmanager": sized("replicas"),
    "monitoring.coreos.com/v1 ThanosRuler": sized("replicas"),
    "postgresql.cnpg.io/v1 Cluster": lambda cpu: sized("instances")(cpu) | {"storage": {"size": "1Gi"}},
    "postgresql.cnpg.io/v1 Pooler": lambda cpu: {"instances": 3, "template": template(cpu, "pgbouncer")},
    "kafka.strimzi.io/v1 KafkaNodePool": sized("replicas"),
    "kafka.strimzi.io/v1 Kafka": lambda cpu: {"kafka": {"replicas": 1, "resources": resources(cpu)},
                                              "zookeeper": {"replicas": 1}, "entityOperator": {"topicOperator": {}}},
    "kafka.strimzi.io/v1 KafkaConnect": sized("replicas"),
    "elasticsearch.k8s.elastic.co/v1 Elasticsearch": lambda cpu: {"nodeSets": [
        {"name": "master", "count": 1}, {"name": "data", "count": 2, "podTemplate": template(cpu, "elasticsearch")}]},
    "kibana.k8s.elastic.co/v1 Kibana": lambda cpu: {"count": 3, "podTemplate": template(cpu, "kibana")},
    "ray.io/v1 RayCluster": ray,
    "ray.io/v1 RayService": lambda cpu: {"rayClusterConfig": ray(cpu)},
    "ray.io/v1 RayJob": lambda cpu: {"rayClusterSpec": ray(cpu), "submissionMode": "HTTPMode"},
    "kubeflow.org/v1 PyTorchJob": training("pytorchReplicaSpecs"),
    "kubeflow.org/v1 TFJob": training("tfReplicaSpecs"),
    "kubeflow.org/v1 XGBoostJob": training("xgbReplicaSpecs"),
    "kubeflow.org/v1 PaddleJob": training("paddleReplicaSpecs"),
    "kubeflow.org/v1 JAXJob": training("jaxReplicaSpecs"),
    "kubeflow.org/v2beta1 MPIJob": training("mpiReplicaSpecs"),
    "trainer.kubeflow.org/v1alpha1 TrainJob": lambda cpu: {
        "runtimeRef": {"name": "torch"}, "trainer": {"numNodes": 3, "resourcesPerNode": resources(cpu)}},
    "jobset.x-k8s.io/v1alpha2 JobSet": lambda cpu: {"replicatedJobs": [
        {"name": "work", "replicas": 3, "template": {"spec": {"template": template(cpu)}}}]},
    "leaderworkerset.x-k8s.io/v1 LeaderWorkerSet": lambda cpu: {
        "leaderWorkerTemplate": {"size": 3, "workerTemplate": template(cpu)}},
    "apps.kruise.io/v1alpha1 CloneSet": with_template,
    "apps.kruise.io/v1beta1 StatefulSet": with_template,
    "apps.kruise.io/v1alpha1 DaemonSet": with_template,
}
NODES = [node(f"n{at}") for at in range(3)]


def custom(kind, spec):
    [whole] = [known for known in [*KINDS, "example.com/v1 Collector"] if known.endswith(f" {kind}")]
    return manifest(*whole.split(), "x", "default", spec=spec)


def dumped(obj, **parts):
    return obj | {"metadata": obj["metadata"] | {"uid": "u"}} | parts


def reference_to(owner):
    return {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": owner["metadata"]["name"], "uid": "u",
            "controller": True}


def pods_of(owner, names, labels, container="main", cpu="3"):
    return [{"apiVersion": "v1", "kind": "Pod", "spec": template(cpu, container)["spec"] | {"nodeName": f"n{at}"},
             "metadata": {"name": name, "uid": name, "labels": labels, "ownerReferences": [reference_to(owner)]}}
            for at, name in enumerate(names)]


def test_each_shipped_kind_is_among_these(koordctl):
    table = koordctl.project / "libkoord/kube/workload_kinds/shipped_kinds.yaml"
    rows = yaml.safe_load(table.read_text())["kinds"]
    assert {f"{row['apiVersion']} {row['kind']}" for row in rows if row["makes"]} == set(KINDS)
    simulate(koordctl, NODES, "--workload-kinds", table)


@pytest.mark.parametrize("whole", KINDS)
def test_a_kind_passes_if_its_pods_fit_and_fails_if_not(koordctl, saved, whole):
    kind = whole.split()[1]
    fits = koordctl.json("simulate", "-f", saved([*NODES, RUNTIME, custom(kind, KINDS[whole]("1"))]))
    assert [entry["workload"] for entry in fits["pods"]] == [f"{kind} default/x"] * 3
    too_large = koordctl.json("simulate", "-f", saved([*NODES, RUNTIME, custom(kind, KINDS[whole]("5"))]), exit_code=1)
    assert "Insufficient cpu" in messages(too_large)


def test_an_operators_rules_of_placement_and_its_disks_count(ask):
    spec = {"instances": 3, "affinity": {"podAntiAffinityType": "required"}, "storage": {"size": "1Gi"}}
    ask([[*NODES, custom("Cluster", spec)]])
    assert "anti-affinity" in messages(ask([[*NODES[:2], custom("Cluster", spec)]], exit_code=1))
    slow = manifest("storage.k8s.io/v1", "StorageClass", "slow", provisioner="disks.example.com")
    assert "PersistentVolumeClaim" in messages(ask([[*NODES, slow, custom("Cluster", spec)]], exit_code=1))


def test_a_rollout_may_take_the_template_of_a_deployment(ask, koordctl, saved):
    spec = {"replicas": 4, "workloadRef": {"kind": "Deployment", "name": "x"}}
    assert ask([[*NODES, workload("Deployment", "x", 0), custom("Rollout", spec)]])["summary"]["placed"] == 4
    assert "Deployment x" in koordctl("simulate", "-f", saved([*NODES, custom("Rollout", spec)]), exit_code=3).stderr


@pytest.mark.parametrize("strategy, exit_code", [({"canary": {"maxUnavailable": 1}}, 0), ({"blueGreen": {}}, 1)])
def test_a_running_rollout_is_updated_by_its_strategy(ask, strategy, exit_code):
    rollout = custom("Rollout", with_template("3") | {"strategy": strategy})
    dump = [*NODES, dumped(rollout), *pods_of(rollout, "abc", {"app": "x"})]
    assert ask([dump, [rollout]])["pods"] == []
    result = ask([dump, [custom("Rollout", with_template("2") | {"strategy": strategy})]], exit_code=exit_code)
    assert [each["finished"] for each in result["rollouts"]] == [exit_code == 0]


def test_an_autoscaler_scales_an_add_ons_object(ask):
    objects = [*NODES, custom("Rollout", with_template("1")), hpa(5, 20, {"kind": "Rollout", "name": "x"})]
    assert ask([objects])["summary"]["placed"] == 5
    assert ask([objects], "--hpa", "max", exit_code=1)["summary"]["unplaced"] == 8


@pytest.mark.parametrize("has_its_spec", [True, False])
def test_an_update_meets_the_pods_that_the_operator_keeps(ask, has_its_spec):
    def cluster(cpu, instances=2):
        return custom("Cluster", {"instances": instances, "resources": resources(cpu)})
    live = dumped(cluster("3"))
    dump = [*NODES, live if has_its_spec else live | {"spec": None},
            *pods_of(live, ["x-2", "x-3"], {"cnpg.io/cluster": "x", "cnpg.io/podRole": "instance"}, "postgres")]
    assert ask([dump, [cluster("3")]])["pods"] == []
    assert placements(ask([dump, [cluster("3", 3)]])) == {"x-4": "n2"}
    assert requested(ask([dump, [cluster("4")]]), "cpu") == 8000
    ask([dump, [cluster("5")]], exit_code=1)


def test_an_update_meets_the_stateful_set_that_the_operator_made(ask, running):
    def prometheus(cpu, replicas=2):
        return custom("Prometheus", {"replicas": replicas, "resources": resources(cpu)})
    state = running([*NODES, prometheus("1")])
    assert ask([state, [prometheus("1")]])["pods"] == []
    assert list(placements(ask([state, [prometheus("1", 3)]]))) == ["prometheus-x-2"]
    assert requested(ask([state, [prometheus("2")]]), "cpu") == 4020
    assert requested(ask([state, [dumped(prometheus("1"))]], "--delete", "prometheus/x"), "cpu") == 0


def test_a_job_that_the_operator_has_seen_is_not_run_again(ask):
    job = custom("PyTorchJob", training("pytorchReplicaSpecs")("9"))
    assert ask([[*NODES, dumped(job, status={"completionTime": "2025-01-01T00:00:00Z"}), job]])["pods"] == []


@pytest.mark.parametrize("spec", [
    sized("replicas")("3"), {"broker": {"size": 3, "pod": template("3")["spec"]}},
    {"pools": [{"servers": 1, "resources": resources("3")}, {"servers": 2, "resources": resources("3")}]}])
def test_an_unknown_workload_is_a_gap_whose_row_fills_it(ask, koordctl, saved, spec):
    objects = [*NODES, custom("Collector", spec)]
    error = koordctl("simulate", "-f", saved(objects), exit_code=3).stderr
    row = re.search(r"\{apiVersion.*\}", error).group()
    kinds = saved(f"apiVersion: koordctl/v1\nkind: WorkloadKinds\nkinds:\n- {row}\n", ".yaml")
    assert requested(ask([objects], "--workload-kinds", kinds), "cpu") == 9000


def test_an_unknown_workload_whose_pods_are_there_gets_a_warning(ask, koordctl, saved):
    collector = custom("Collector", sized("replicas")("3"))
    dump = [*NODES, dumped(collector), *pods_of(collector, "abc", {})]
    assert "Collector" in ask([dump, [collector]])["warnings"][0]
    koordctl("simulate", "-f", saved([*dump, custom("Collector", {"replicas": 4, "image": "app:1"})]), exit_code=3)


def test_a_policy_about_pods_is_no_workload(ask):
    rules = [{"validate": {"pattern": template("1")}}]
    assert ask([[*NODES, manifest("kyverno.io/v1", "ClusterPolicy", "p", spec={"rules": rules})]])["warnings"] == []


@pytest.mark.parametrize("made, word", [
    ({"kind": "Pod", "template": {}}, "makes[0].kind"), ({"kind": "Job", "templte": {}}, "template"),
    ({"kind": "Job", "template": "$(spec.pod"}, "without its )"), ({"kind": "Job", "template": "$(sepc.pod)"}, "path"),
    ({"kind": "Job", "template": {"$joyn": []}}, "$join")])
def test_a_fault_in_a_row_is_bad_input(koordctl, saved, made, word):
    kinds = saved(json.dumps({"kinds": [{"apiVersion": "example.com/v1", "kind": "Collector", "makes": [made]}]}))
    assert word in koordctl("simulate", "-f", saved(NODES), "--workload-kinds", kinds, exit_code=2).stderr


@pytest.mark.parametrize("kind, words", [("collector", "letter case"), ("Collector.", "not the name of a kind")])
def test_a_row_is_not_passed_over_for_a_slip_in_its_kind(koordctl, saved, kind, words):
    collector = custom("Collector", {"groups": 3})
    kinds = saved(json.dumps({"kinds": [{"apiVersion": collector["apiVersion"], "kind": kind, "makes": []}]}))
    objects = saved([*NODES, collector])
    assert words in koordctl("simulate", "-f", objects, "--workload-kinds", kinds, exit_code=2).stderr


def apart(labels):
    return {"podAntiAffinity": {REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": labels}}]}}


def pod_apart(labels, name="main"):
    return {"spec": template("1", name)["spec"] | {"affinity": apart(labels)}}


@pytest.mark.parametrize("kind, spec", [
    ("KafkaNodePool", {"replicas": 3, "roles": ["broker"], "template": {"pod": {"affinity": apart({
        "strimzi.io/broker-role": "true", "strimzi.io/controller-role": "false",
        "app.kubernetes.io/name": "kafka"})}}}),
    ("Cluster", {"instances": 3, "affinity": {
        "additionalPodAntiAffinity": apart({"app.kubernetes.io/name": "postgresql"})["podAntiAffinity"]}}),
    ("Elasticsearch", {"nodeSets": [{"name": "all", "count": 3, "podTemplate": pod_apart(
        {"common.k8s.elastic.co/type": "elasticsearch"}, "elasticsearch")}]}),
    ("RayCluster", {"workerGroupSpecs": [
        {"groupName": "gpu", "replicas": 3, "template": pod_apart({"ray.io/node-type": "worker"})}]}),
    ("Prometheus", {"replicas": 3, "topologySpreadConstraints": [
        {"maxSkew": 1, "minDomains": 3, "topologyKey": HOST, "whenUnsatisfiable": "DoNotSchedule",
         "additionalLabelSelectors": "OnResource"}]})])
def test_a_rule_may_select_the_labels_that_the_operator_adds(koordctl, kind, spec):
    simulate(koordctl, [*NODES, custom(kind, spec)])
    assert simulate(koordctl, [*NODES[:2], custom(kind, spec)], exit_code=1)["summary"]["unplaced"] == 1


def test_brokers_that_know_their_rack_need_a_node_with_its_label(koordctl):
    kafka = custom("Kafka", {"kafka": {"rack": {"topologyKey": "rack"}}})
    pool = custom("KafkaNodePool", {"replicas": 2})
    pool["metadata"]["labels"] = {"strimzi.io/cluster": "x"}
    simulate(koordctl, [*NODES, kafka, pool], exit_code=1)
    result = simulate(koordctl, [*NODES, node("racked", labels={"rack": "a"}), kafka, pool])
    assert set(placements(result).values()) == {"racked"}


@pytest.mark.parametrize("kind, spec", [
    ("Cluster", {"instances": 1, "tablespaces": [{"name": "old_rows", "storage": {"size": "1Gi"}}]}),
    ("LeaderWorkerSet", {"leaderWorkerTemplate": {"workerTemplate": template("1"), "volumeClaimTemplates": [
        {"metadata": {"name": "cache"},
         "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}]}})])
def test_further_disks_count(koordctl, kind, spec):
    slow = manifest("storage.k8s.io/v1", "StorageClass", "slow", provisioner="disks.example.com")
    assert "PersistentVolumeClaim" in messages(simulate(koordctl, [*NODES, slow, custom(kind, spec)], exit_code=1))


@pytest.mark.parametrize("kind, spec, exit_code", [
    ("Cluster", {"instances": 1}, 1), ("Cluster", {"instances": 1, "enablePDB": False}, 0),
    ("Cluster", {"instances": 2}, 0), ("Kafka", {"kafka": {"replicas": 3}}, 0),
    ("Kafka", {"kafka": {"replicas": 3, "template": {"podDisruptionBudget": {"maxUnavailable": 0}}}}, 1)])
def test_a_drain_meets_the_budget_that_the_operator_makes(ask, running, kind, spec, exit_code):
    ask([running([NODES[0], custom(kind, spec)]), [NODES[1]]], "--drain", "n0", exit_code=exit_code)


@pytest.mark.parametrize("instances, exit_code", [(1, 1), (2, 0)])
def test_a_drain_gets_past_the_budget_of_a_primary_that_can_switch_over(ask, instances, exit_code):
    cluster = dumped(custom("Cluster", None), status={"instances": instances})
    pods = pods_of(cluster, ["x-1", "x-2"][:instances], {"cnpg.io/cluster": "x", "cnpg.io/podRole": "instance"})
    pods[0]["metadata"]["labels"] = pods[0]["metadata"]["labels"] | {"app": "primary"}
    ask([[*NODES, cluster, *pods, dumped(budget("x-primary", "primary", minAvailable=1))]], "--drain", "n0",
        exit_code=exit_code)


@pytest.mark.parametrize("has_its_spec", [True, False])
def test_a_changed_ray_service_needs_room_for_a_second_cluster(ask, has_its_spec):
    def service(cpu):
        return custom("RayService", {"rayClusterConfig": {"headGroupSpec": {"template": template(cpu)}}})
    live = dumped(service("3"), status={"activeServiceStatus": {"rayClusterName": "x-k2v9p"}})
    cluster = dumped(custom("RayCluster", service("3")["spec"]["rayClusterConfig"]))
    cluster["metadata"] |= {"name": "x-k2v9p", "ownerReferences": [reference_to(live)]}
    [head] = pods_of(cluster, ["head"], {"ray.io/cluster": "x-k2v9p", "ray.io/group": "headgroup"})
    dump = [NODES[0], live if has_its_spec else live | {"spec": None}, cluster, head]
    assert ask([dump, [service("3")]])["pods"] == []
    ask([dump, [service("2")]], exit_code=1)
    assert requested(ask([dump, [service("1")]]), "cpu") == 1000


@pytest.mark.parametrize("whole, spec, exit_code", [
    ("sparkoperator.k8s.io/v1beta2 SparkApplication", {"image": "a", "executor": {"cores": 1, "memory": "1g"}}, 3),
    ("rabbitmq.com/v1beta1 RabbitmqCluster", {"replicas": 3}, 3),
    ("mongodbcommunity.mongodb.com/v1 MongoDBCommunity", {"members": 3, "version": "6.0.5"}, 3),
    ("serving.kserve.io/v1beta1 InferenceService", {"predictor": {"model": {"resources": resources("1")}}}, 3),
    ("pxc.percona.com/v1 PerconaXtraDBCluster", {"pxc": {"size": 3, "image": "a"}}, 3),
    ("kafka.strimzi.io/v1 KafkaTopic", {"partitions": 3, "replicas": 3}, 0),
    ("opentelemetry.io/v1alpha1 Instrumentation", {"java": {"image": "a", "resources": resources("1")}}, 0),
    ("gateway.networking.k8s.io/v1 HTTPRoute", {"rules": [{"backendRefs": [{"name": "a", "port": 80}]}]}, 0)])
def test_what_looks_like_a_workload(koordctl, whole, spec, exit_code):
    objects = [*NODES, manifest(*whole.split(), "x", "default", spec=spec)]
    koordctl("simulate", "-f", "-", stdin=text_of(objects), exit_code=exit_code)


def test_an_unknown_workload_that_stays_as_the_operator_has_seen_it_is_no_gap(ask):
    collector = custom("Collector", sized("replicas")("3"))
    ask([[*NODES, dumped(collector, status={"ready": True})], [collector]])


@pytest.mark.parametrize("metadata", [{}, {"metadata": {"name": None}}])
def test_an_add_ons_object_without_a_name_is_bad_input(koordctl, metadata):
    nameless = {"apiVersion": "postgresql.cnpg.io/v1", "kind": "Cluster", "spec": {"instances": 3}} | metadata
    assert "is missing" in koordctl("simulate", "-f", "-", stdin=text_of([*NODES, nameless]), exit_code=2).stderr


def running_rollout():
    """Three pods of one CPU, through a ReplicaSet, as a dump has them."""
    rollout = dumped(custom("Rollout", with_template("1")))
    revision = dumped(manifest("apps/v1", "ReplicaSet", "x-1f", "default", spec=with_template("1")))
    revision["metadata"]["ownerReferences"] = [reference_to(rollout)]
    return [*NODES, rollout, revision, *pods_of(revision, "abc", {"app": "x"}, cpu="1")]


@pytest.mark.parametrize("name", ["x", "default/x", "rollout/default/x"])
def test_options_name_a_running_rollout(koordctl, name):
    dump = running_rollout()
    assert simulate(koordctl, dump, "--scale", f"{name}=5")["summary"]["placed"] == 2
    assert simulate(koordctl, dump, "--restart", name)["summary"]["placed"] == 3
    explained = simulate(koordctl, dump, "--explain", name)
    assert (explained["pods"], len(explained["runningPods"])) == ([], 1)
    result = koordctl.json("simulate", "capacity", "-f", "-", "--copies-of", name, stdin=text_of(dump))
    assert (result["of"], result["copies"]) == ("Rollout default/x", 9)


@pytest.mark.parametrize("name", ["default/x", "Rollout/default/x"])
def test_expectations_name_a_running_rollout(koordctl, saved, name):
    expect = ("--expect", saved({"expect": [{"workload": name, "minReady": 3}]}))
    simulate(koordctl, running_rollout(), *expect)
    [verdict] = simulate(koordctl, running_rollout(), *expect, "--drain", "n0", exit_code=1)["expectations"]
    assert verdict["message"].startswith("Rollout default/x falls to 2 ready")


def test_an_object_with_several_groups_of_pods_is_scaled_by_the_group(koordctl):
    objects = [*NODES, custom("RayCluster", ray("1"))]
    done = koordctl("simulate", "-f", "-", "--scale", "raycluster/default/x=4", stdin=text_of(objects), exit_code=2)
    assert "default/x-gpu-worker" in done.stderr
    assert simulate(koordctl, objects, "--scale", "x-gpu-worker=4")["summary"]["placed"] == 5


def test_two_kinds_may_have_objects_of_one_name(ask, running):
    state = running([*NODES, custom("CloneSet", with_template("1"))])
    pooler = custom("Pooler", {"instances": 2, "template": template("1", "pgbouncer") | {"metadata": {}}})
    assert requested(ask([state, [pooler]]), "cpu") == 5000
