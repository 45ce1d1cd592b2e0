"""Manifests that have times, for `simulate replay`."""
import time

from simulate.objects import pod, workload

OWN = "koordctl.koordinator.sh/"
# 2026-03-02 00:00:00 UTC
ZERO = 1_772_409_600


def date(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(ZERO + seconds))


def annotated(obj, **times):
    obj["metadata"].setdefault("annotations", {}).update(
        {OWN + key.replace("_", "-"): value for key, value in times.items()})
    return obj


def timed(obj, arrival, runs_for=None):
    obj["metadata"]["creationTimestamp"] = date(arrival)
    return obj if runs_for is None else annotated(obj, runs_for=f"{runs_for}s")


def task(name, arrival, runs_for=None, cpu="1", **options):
    return timed(pod(name, cpu, **options), arrival, runs_for)


def job(name, arrival, runs_for, parallelism=1, cpu="1", spec=None, **options):
    obj = workload("Job", name, parallelism, cpu=cpu, **options)
    obj["spec"] |= spec or {}
    return timed(obj, arrival, runs_for)


def by_name(result, member):
    return {entry["name"]: entry.get(member) for entry in result["pods"]}


def starts(result):
    return by_name(result, "startSeconds")
