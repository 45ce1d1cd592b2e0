"""Replicas and requests that something other than the workload's manifest sets."""
import pytest

from manifests import manifest
from simulate.objects import node, requested, workload

TARGET = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
NODE = node("n1", cpu="100", memory="1Ti")


def web(replicas=None):
    return workload("Deployment", "web", replicas)


def hpa(least, most, target=TARGET):
    return manifest("autoscaling/v2", "HorizontalPodAutoscaler", "web", "default",
                    spec={"scaleTargetRef": target, "minReplicas": least, "maxReplicas": most})


def scaled_object(annotations=None, **spec):
    obj = manifest("keda.sh/v1alpha1", "ScaledObject", "web", "default", spec=spec | {"scaleTargetRef": TARGET})
    obj["metadata"]["annotations"] = annotations or {}
    return obj


def pods_at_the_end(result):
    return requested(result, "pods")


@pytest.mark.parametrize("autoscaler", [hpa(3, 8), scaled_object(minReplicaCount=3, maxReplicaCount=8)])
@pytest.mark.parametrize("replicas, options, expected", [
    (None, [], 3), (5, [], 5), (12, [], 8), (5, ["--hpa", "min"], 3), (5, ["--hpa", "max"], 8),
    (5, ["--hpa", "current"], 5), (5, ["--hpa", "max", "--scale", "default/web=20"], 20)])
def test_replicas_are_within_the_autoscalers_bounds(ask, autoscaler, replicas, options, expected):
    assert pods_at_the_end(ask([[NODE, web(replicas), autoscaler]], *options)) == expected


@pytest.mark.parametrize("replicas, options, expected", [
    (None, [], 6), (4, [], 4), (4, ["--hpa", "current"], 6), (None, ["--hpa", "min"], 3)])
def test_a_release_meets_what_the_autoscaler_has_made(ask, koordctl, saved, replicas, options, expected):
    dump = saved("")
    koordctl("simulate", "-f", saved([NODE, web(), hpa(3, 8)]), "--scale", "web=6", "--write-state", dump)
    assert pods_at_the_end(ask([dump, [web(replicas)]], *options)) == expected


def test_a_dumped_workload_follows_a_new_minimum(ask, running):
    assert pods_at_the_end(ask([running([NODE, web(), hpa(2, 8)]), [hpa(5, 8)]])) == 5


@pytest.mark.parametrize("autoscaler, options, expected", [
    (hpa(3, 8), [], 0), (hpa(3, 8), ["--hpa", "max"], 0),
    (scaled_object(), [], 0), (scaled_object(minReplicaCount=2), [], 2),
    (scaled_object(minReplicaCount=2, idleReplicaCount=0), [], 0),
    (scaled_object(maxReplicaCount=4, idleReplicaCount=0), ["--hpa", "max"], 4),
    (scaled_object({"autoscaling.keda.sh/paused": "true"}, minReplicaCount=2), [], 0),
    (scaled_object({"autoscaling.keda.sh/paused-replicas": "7"}, minReplicaCount=2), [], 7)])
def test_a_workload_at_zero(ask, autoscaler, options, expected):
    assert pods_at_the_end(ask([[NODE, web(0), autoscaler]], *options)) == expected


def test_an_autoscaler_of_another_kind_or_namespace_changes_nothing(ask):
    elsewhere = hpa(3, 8)
    elsewhere["metadata"]["namespace"] = "other"
    assert pods_at_the_end(ask([[NODE, web(), elsewhere, hpa(3, 8, TARGET | {"kind": "StatefulSet"})]])) == 1


def test_bounds_that_cross_are_bad_input(koordctl, saved):
    assert "spec.maxReplicas" in koordctl("simulate", "-f", saved([NODE, web(), hpa(5, 2)]), exit_code=2).stderr
