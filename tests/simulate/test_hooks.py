"""Helm's and Argo CD's hooks, and CronJobs: pods that run in their turn, and end."""
import pytest

from manifests import manifest
from simulate.objects import changed, messages, node, placements, pod, priority_class, quota, requested, workload


def hook(obj, events, key="helm.sh/hook"):
    obj["metadata"]["annotations"] = {key: events}
    return obj


def job(name, events, cpu="2", pods=1, **spec):
    return hook(workload("Job", name, pods, cpu=cpu, **spec), events)


def cron_job(name, cpu):
    spec = {"schedule": "@daily", "jobTemplate": {"spec": workload("Job", name, 1, cpu=cpu)["spec"]}}
    return manifest("batch/v1", "CronJob", name, "default", spec=spec)


WEB = workload("Deployment", "web", 1, cpu="3")


def test_hooks_before_the_release_end_before_it_is_applied(ask):
    result = ask([[node("n1"), WEB, job("migrate", "pre-install, pre-upgrade"), job("seed", "pre-install", "4")]])
    assert placements(result) == {"web-0": "n1", "migrate-0": "n1", "seed-0": "n1"}
    assert requested(result, "cpu") == 3000


@pytest.mark.parametrize("events", ["test", "pre-delete", "post-rollback", "pre-upgrade", "post-upgrade"])
def test_an_install_does_not_run_these(ask, events):
    objects = [node("n1"), WEB, job("never", events, "9"), hook(pod("smoke", "9"), events)]
    assert placements(ask([objects])) == {"web-0": "n1"}


@pytest.mark.parametrize("make", [job, lambda name, events, cpu: hook(pod(name, cpu), events)])
@pytest.mark.parametrize("cpu, exit_code", [("1", 0), ("2", 1)])
def test_a_hook_after_the_release_needs_room_beside_it(ask, make, cpu, exit_code):
    result = ask([[node("n1"), make("first", "post-install", cpu), make("second", "post-install", cpu), WEB]],
                 exit_code=exit_code)
    assert placements(result)["web-0"] == "n1"
    assert result["summary"]["unplaced"] == 2 * exit_code


def test_a_hook_before_an_upgrade_needs_room_beside_the_old_pods(ask, running):
    dump = running([node("n1"), WEB])
    smaller = workload("Deployment", "web", 1, cpu="1")
    ask([dump, [smaller, job("migrate", "pre-install")]])
    result = ask([dump, [smaller, job("migrate", "pre-upgrade")]], exit_code=1)
    assert placements(result)["migrate-0"] is None


def test_what_is_pruned_goes_after_the_first_hooks(ask, running):
    old, kept = workload("Deployment", "old", 1, cpu="3"), workload("Deployment", "kept", 1, cpu="0")
    for each in (old, kept):
        each["metadata"]["labels"] = {"chart": "shop"}
    dump = running([node("n1"), old, kept])
    ask([dump, [kept, job("migrate", "pre-upgrade")]], "--prune", "chart=shop", exit_code=1)
    ask([dump, [kept, job("migrate", "post-upgrade")]], "--prune", "chart=shop")


def test_the_pods_of_one_hook_may_take_turns(ask):
    assert ask([[node("n1"), job("shards", "pre-install", "3", pods=3)]])["summary"]["placed"] == 3


def test_a_hook_gives_its_quota_back(ask):
    limit = quota(**{"requests.cpu": "3"})
    ask([[node("n1"), limit, WEB, job("migrate", "pre-install")]])
    assert "exceeded quota" in messages(ask([[node("n1"), limit, WEB, job("check", "post-install", "1")]], exit_code=1))


def test_a_hook_cannot_use_what_the_release_makes_later(ask):
    urgent = priority_class("urgent", 10)
    for events, exit_code in (("post-install", 0), ("pre-install", 1)):
        objects = [urgent, job("migrate", events, priorityClassName="urgent")]
        for each in objects:
            each["metadata"]["labels"] = {"app.kubernetes.io/instance": "shop"}
        result = ask([[node("n1")], objects], exit_code=exit_code)
    assert "PriorityClass urgent" in messages(result)


@pytest.mark.parametrize("phase, exit_code", [("PreSync", 0), ("PostSync", 1), ("SyncFail", 0), ("Skip", 0)])
def test_argo_cd_has_phases_of_its_own(ask, phase, exit_code):
    ask([[node("n1"), WEB, hook(workload("Job", "step", 1, cpu="2"), phase, "argocd.argoproj.io/hook")]],
        exit_code=exit_code)


def test_a_state_has_no_hook_to_run_again(ask, running):
    dump = running([node("n1"), WEB, job("migrate", "pre-install"), cron_job("report", "1")])
    assert ask([dump])["pods"] == []
    assert ask([dump, [changed(workload("Deployment", "web", 1, cpu="1"))]])["summary"]["placed"] == 1


def test_the_cron_jobs_of_a_release_run_after_it_and_in_turn(ask):
    result = ask([[node("n1"), cron_job("backup", "1"), cron_job("report", "1"), WEB]])
    assert result["summary"]["placed"] == 3
    result = ask([[node("n1"), cron_job("backup", "2"), WEB]], exit_code=1)
    assert placements(result) == {"backup-0": None, "web-0": "n1"}
