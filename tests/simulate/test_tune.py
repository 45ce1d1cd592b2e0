"""simulate tune. tests/unit/sim/tune_test.cpp has the search on pure noise, and tests/oracle the real scheduler."""
import json
import os
import random
import signal
import stat
import subprocess
import time

import pytest
import yaml

from manifests import DEFAULT_CONFIG, HOST, PREFERRED, manifest
from simulate import koordinator_objects as koord
from simulate.objects import bound, config, node, pod, requested, workload
from simulate.pool_objects import codes, node_pools, pool

FIT = "NodeResourcesFit"
NODES = [node(f"node-{at}", cpu="8", memory="16Gi") for at in range(6)]
SMALL = [pod(f"small-{at}", cpu="2", memory="4Gi") for at in range(12)]
LARGE = [pod(f"large-{at}", cpu="8", memory="16Gi", labels={"size": "large"}) for at in range(3)]
# All fit only if the small pods are packed.
TIGHT = NODES + SMALL + LARGE


def expectations(*entries):
    return {"apiVersion": "koordctl/v1", "kind": "Expectations", "expect": list(entries)}


def changes(result):
    return [(change["plugin"], change["setting"], change["to"]) for change in result["changes"]]


def means(figure):
    return figure["start"]["mean"], figure["tuned"]["mean"]


@pytest.fixture
def written(tmp_path):
    return tmp_path / "tuned.yaml"


@pytest.fixture
def tune(koordctl, saved, written):
    def result_of(objects, goal, *options, budget=120, exit_code=0):
        files = ["-f", saved(objects)] if objects else []
        return koordctl.json("simulate", "tune", *files, "--goal", goal, "--write-config", written,
                             "--budget", budget, "--seeds", 16, *options, exit_code=exit_code)
    return result_of


@pytest.mark.parametrize("goal", ["placed", "cpu", "memory"])
def test_one_change_places_the_large_pods(koordctl, saved, tune, written, goal):
    result = tune(TIGHT, goal)
    assert (result["outcome"], result["written"], result["good"]) == ("gain", "tuned", True)
    assert changes(result) == [(FIT, "strategy", "MostAllocated")]
    assert result["changes"][0]["worth"] > 0 and "fullest" in result["changes"][0]["effect"]
    assert result["gain"] == abs(result["result"]["change"]["mean"]) > result["result"]["margin"] > 0
    assert result["search"]["runs"] <= 120 and result["search"]["reduced"]
    small, large = result["sizes"]
    assert (small["pods"], means(small["placed"])) == (12, (12, 12))
    assert large["pods"] == large["placed"]["tuned"]["mean"] == 3 > large["placed"]["start"]["mean"]
    koordctl("simulate", "-f", saved(TIGHT), exit_code=1)
    koordctl("simulate", "-f", saved(TIGHT), "--config", written)


def test_each_run_in_the_given_order_can_be_repeated(koordctl, saved, tune, written):
    rng = random.Random(1)
    objects = NODES + [workload("Deployment", f"app-{at}", 3, cpu=str(rng.randint(1, 6))) for at in range(6)]
    result = tune(objects, "cpu", "--seed", 5)
    given = [run for run in result["runs"] if run["order"] == "given"]
    assert len(given) == 8 and len({run["start"] for run in given}) > 1 and result["changes"]
    for run in given:
        for side, options in (("start", []), ("tuned", ["--config", written])):
            plain = koordctl.json("simulate", "-f", saved(objects), "--seed", run["seed"], *options, exit_code=(0, 1))
            assert run[side] == pytest.approx(100 * requested(plain, "cpu") / 48000, abs=1e-5)


def test_only_shuffling_changes_the_order_of_bare_pods(tune):
    def spread(orders):
        result = tune(TIGHT, "placed", "--orders", orders, "--arrival", "one-by-one", budget=10)
        return result["result"]["start"]["deviation"]
    assert spread("given") == 0 < spread("shuffled")


def test_without_a_gain_the_start_is_written(tune, saved, written):
    start = config(schedulerName="default-scheduler", percentageOfNodesToScore=70) | {"parallelism": 3}
    result = tune(NODES + SMALL, "placed", "--config", saved(start))
    assert (result["outcome"], result["gain"], result["written"], result["changes"]) == ("noGain", 0, "start", [])
    assert yaml.safe_load(written.read_text()) == start


def test_a_gain_on_the_searched_order_alone_is_none(tune, saved, written):
    result = tune(NODES, "placed", "--search-on", saved(SMALL + LARGE), "--report-on", saved(LARGE + SMALL))
    assert (result["outcome"], result["gain"], result["changes"]) == ("noGain", 0, [])
    assert result["rejectedChanges"]
    assert yaml.safe_load(written.read_text()) == DEFAULT_CONFIG


@pytest.mark.parametrize("seed", range(10))
def test_luck_with_ties_is_no_gain(tune, saved, seed):
    """The small pods fill two of four equal nodes, by any score, and the large ones need one node in particular."""
    nodes = [node(f"node-{at}", cpu="8") for at in range(4)]
    pinned = [pod(f"pinned-{at}", cpu="8", nodeSelector={HOST: f"node-{at}"}) for at in range(2)]
    result = tune(nodes + [pod("first", cpu="8"), pod("second", cpu="8")] + pinned, "placed", "--orders", "given",
                  "--seed", seed, budget=60)
    assert result["result"]["start"]["deviation"] > 0
    assert (result["outcome"], result["changes"]) == ("noGain", [])


def test_all_else_of_the_start_is_kept(tune, saved, written):
    other = {"schedulerName": "other", "plugins": {"score": {"disabled": [{"name": "ImageLocality"}]}}}
    args = {"ignoredResources": ["example.com/a"], "scoringStrategy": {
        "type": "LeastAllocated", "resources": [{"name": "cpu", "weight": 1}, {"name": "example.com/b", "weight": 2}]}}
    own = {"schedulerName": "default-scheduler", "pluginConfig": [
        {"name": "InterPodAffinity", "args": {"hardPodAffinityWeight": 5}}, {"name": FIT, "args": args}]}
    start = DEFAULT_CONFIG | {"leaderElection": {"leaderElect": False}, "clientConnection": {"qps": 12.5},
                              "profiles": [other, own]}
    in_config_map = manifest("v1", "ConfigMap", "scheduler", "kube-system", data={"config": yaml.safe_dump(start)})
    tune(TIGHT, "placed", "--config", saved(in_config_map))
    args["scoringStrategy"]["type"] = "MostAllocated"
    assert yaml.safe_load(written.read_text()) == start


def test_fewer_nodes_are_not_won_by_leaving_pods_out(tune):
    """Packing puts a small pod where only the pinned one may go, and so would do with one node less."""
    nodes = [node("narrow", cpu="2", memory="2Gi"), node("wide", cpu="64", memory="64Gi")]
    pods = [pod("small"), pod("pinned", cpu="2", memory="2Gi", nodeSelector={HOST: "narrow"})]
    result = tune(nodes + pods, "nodes", "--orders", "given")
    assert (result["outcome"], means(result["unplaced"])) == ("noGain", (0, 0))


def test_a_harm_that_shows_only_in_the_report_rules_the_result_out(tune, saved):
    nodes = [node("narrow", cpu="2", memory="2Gi"), node("wide", cpu="4", memory="4Gi")]
    pinned = pod("pinned", cpu="2", memory="2Gi", nodeSelector={HOST: "narrow"})
    result = tune(nodes, "nodes", "--search-on", saved([pod("a"), pod("b", nodeSelector={HOST: "narrow"})]),
                  "--report-on", saved([pod("a"), pinned]))
    assert (result["outcome"], result["written"], means(result["result"])) == ("leavesMorePods", "start", (2, 1))


def test_running_pods_are_placed_afresh_if_none_is_pending(tune):
    result = tune(NODES + [bound(pod(f"web-{at}"), f"node-{at}") for at in range(6)], "nodes")
    assert means(result["result"]) == (6, 1) and "placed-afresh" in codes(result)


def test_expectations_hold_the_search_back(tune, saved, written, koordctl):
    objects = NODES + [pod(f"web-{at}", labels={"app": "web"}) for at in range(12)]
    assert tune(objects, "nodes")["result"]["tuned"]["mean"] == 2
    limit = saved(expectations({"name": "headroom", "maxRequested": {"cpu": "50%"}, "nodes": f"{HOST}=node-0"}))
    result = tune(objects, "nodes", "--expect", limit, budget=300)
    assert result["result"]["tuned"]["mean"] > 2 and all(entry["met"] for entry in result["expectations"])
    koordctl("simulate", "-f", saved(objects), "--config", written, "--expect", limit)


def test_meeting_an_expectation_is_worth_a_change(tune, saved):
    result = tune(NODES + SMALL, "placed", "--expect", saved(expectations({"name": "few", "maxNodes": 3})))
    assert (result["outcome"], result["gain"], result["written"]) == ("meetsExpectations", 0, "tuned")


def test_an_expectation_that_nothing_meets_fails(tune, saved):
    result = tune(NODES + SMALL, "placed", "--expect", saved(expectations({"name": "few", "maxNodes": 2})), exit_code=1)
    assert result["written"] == "start" and not result["expectations"][0]["met"]


@pytest.mark.parametrize("share, exit_code", [("66%", 0), ("67%", 1)])
def test_min_placed_counts_the_selected_pods(koordctl, saved, share, exit_code):
    limit = saved(expectations({"pods": "size=large", "minPlaced": share}))
    result = koordctl.json("simulate", "-f", saved(NODES[:2] + LARGE + SMALL[:1]), "--arrival", "one-by-one",
                           "--expect", limit, exit_code=exit_code)
    assert "2 of 3 pods placed" in json.dumps(result["expectations"])


def test_min_placed_keeps_a_size_from_starving(tune, saved):
    """Spreading the first pods shuts the one large pod out, which leaves room for four later ones."""
    objects = NODES[:2] + SMALL[:4] + LARGE[:1] + SMALL[4:8]
    options = ["--orders", "given", "--arrival", "one-by-one"]
    assert means(tune(objects, "placed", *options)["sizes"][1]["placed"]) == (0, 0)
    result = tune(objects, "placed", *options, "--expect", saved(expectations({"pods": "size", "minPlaced": "100%"})))
    assert (result["outcome"], means(result["result"])) == ("meetsExpectations", (1, 4))
    assert means(result["sizes"][1]["placed"]) == (0, 1)


def test_a_preference_is_weighed_if_pods_have_one(tune):
    """The small pods prefer the one node that the large pod needs."""
    term = {"weight": 100, "preference": {"matchExpressions": [{"key": HOST, "operator": "In", "values": ["big"]}]}}
    objects = [node("big", cpu="8"), node("other", cpu="4"), pod("large", cpu="8")]
    objects[2:2] = [pod("small", cpu="3", affinity={"nodeAffinity": {PREFERRED: [term]}})]
    result = tune(objects, "placed", "--orders", "given", budget=300)
    assert means(result["result"]) == (1, 0)
    assert any("NodeAffinity" in change["plugin"] + change["effect"] for change in result["changes"])


def test_a_kept_plugin_stays(tune):
    assert FIT not in {plugin for plugin, _, _ in changes(tune(TIGHT, "placed", "--keep", FIT))}


def test_shared_gpus_are_packed_by_device_share(tune, saved, written, koordctl):
    shares = [koord.pod(f"share-{at}", limits={koord.K + "gpu": 50}) for at in range(4)]
    whole = [koord.pod(f"whole-{at}", limits={koord.K + "gpu": 100}) for at in range(2)]
    objects = koord.gpu_node("gpus", cards=4) + shares + whole
    result = tune(objects, koord.K + "gpu", "--config", koord.EXAMPLE / "scheduler.yaml")
    assert changes(result) == [("DeviceShare", "strategy", "MostAllocated")]
    assert [size["size"] for size in result["sizes"]] == ["part of a GPU", "1 GPU"]
    tuned = yaml.safe_load(written.read_text())
    strategy = tuned["profiles"][0]["pluginConfig"].pop()["args"]["scoringStrategy"]
    assert koord.K + "rdma" in [resource["name"] for resource in strategy["resources"]]
    assert tuned == koord.config()
    koordctl("simulate", "-f", saved(objects), "--config", written)


def test_cost_counts_the_nodes_that_a_pool_must_add(tune, saved):
    nodes = [node(f"node-{at}", cpu="8", memory="16Gi", labels={"pool": "a"}) for at in range(40)]
    pods = [pod(f"small-{at}") for at in range(40)] + [pod(f"large-{at}", cpu="8") for at in range(35)]
    pools = saved(node_pools(pool("a", cpu=8, memory="16Gi", price=0.5)))
    result = tune(nodes + pods, "cost", "--autoscale", pools, "--orders", "given", budget=20)
    assert means(result["result"]) == (37.5, 20) and means(result["unplaced"]) == (0, 0)


def test_each_input_may_be_a_whole_cluster(tune, saved):
    files = [saved(NODES + order + LARGE) for order in (SMALL, SMALL[::-1], SMALL[1:])]
    result = tune(None, "placed", "--search-on", files[0], "--report-on", *files[1:])
    assert [(group["input"], group["order"]) for group in result["groups"]] == [(str(f), "given") for f in files[1:]]
    assert result["gain"] == 3


def test_the_same_seed_gives_the_same_bytes_on_any_number_of_cores(koordctl, written):
    def outputs(seed, cores):
        report = koordctl("simulate", "tune", "-f", koordctl.project / "examples/tune", "--goal", "nvidia.com/gpu",
                          "--budget", 100, "--seeds", 8, "--seed", seed, "--write-config", written, "-o", "json",
                          preexec_fn=lambda: os.sched_setaffinity(0, cores)).stdout
        return report, written.read_text()
    cores = os.sched_getaffinity(0)
    assert outputs(1, cores) == outputs(1, {min(cores)}) != outputs(2, cores)


def test_a_budget_may_be_a_time(tune):
    assert tune(TIGHT, "placed", budget="1ms")["search"]["runs"] < 100


@pytest.fixture
def searching(koordctl, saved, written):
    """Starts a search that would take very long, and returns once it has reported a gain."""
    started = []

    def start(*options):
        command = [koordctl.path, "simulate", "tune", "-f", saved(TIGHT), "--goal", "placed", "--write-config", written,
                   "--budget", "1000000", "-o", "json", *options]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        assert " of 1000000" in started[0].stderr.readline()
        assert not written.exists()
        return started[0]
    yield start
    started[0].kill()
    started[0].communicate()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_the_best_so_far(koordctl, saved, searching, written, stop):
    process = searching("--seeds", "16")
    process.send_signal(stop)
    result = json.loads(process.communicate(timeout=120)[0])
    assert (process.returncode, result["outcome"], result["search"]["interrupted"]) == (0, "gain", True)
    koordctl("simulate", "-f", saved(TIGHT), "--config", written)


def test_a_second_interruption_writes_it_unchecked(koordctl, saved, searching, written):
    process = searching("--seeds", "100000")
    while process.poll() is None:
        process.send_signal(signal.SIGINT)
        # Closer ones count as one.
        time.sleep(1.5)
    result = json.loads(process.communicate()[0])
    assert (process.returncode, result["outcome"], result["gain"]) == (1, "unchecked", 0)
    koordctl("simulate", "-f", saved(TIGHT), "--config", written)


@pytest.mark.needs("curl")
def test_a_configuration_with_extenders_is_written_for_its_owner_only(tune, saved, written):
    extender = {"urlPrefix": "http://user:secret@127.0.0.1:1", "bindVerb": "bind",
                "managedResources": [{"name": "example.com/a"}]}
    result = tune(TIGHT, "placed", "--config", saved(DEFAULT_CONFIG | {"extenders": [extender]}), "--allow-extenders")
    assert stat.S_IMODE(written.stat().st_mode) == 0o600 and "secret" not in json.dumps(result)
    assert yaml.safe_load(written.read_text())["extenders"] == [extender]


@pytest.mark.parametrize("form", ["text", "wide", "markdown", "html", "yaml"])
def test_every_form_has_the_sizes_and_the_changes(koordctl, saved, written, form):
    report = koordctl("simulate", "tune", "-f", saved(TIGHT), "--goal", "placed", "--write-config", written,
                      "--budget", 30, "--seeds", 16, "-o", form).stdout
    assert "up to 16 cpu" in report and "MostAllocated" in report and "fullest node" in report


@pytest.mark.parametrize("options, message", [
    (["--goal", "place"], 'did you mean "placed"'),
    (["--goal", "gpu"], "goals are placed, nodes, wait, cost, cpu, memory"),
    (["--goal", "cost"], "--autoscale"),
    (["--goal", "placed", "--budget", "0"], "--budget"),
    (["--goal", "placed", "--budget", "soon"], "a time such as 5m"),
    (["--goal", "placed", "--keep", "NodeResourceFit"], f'did you mean "{FIT}"'),
    (["--goal", "placed", "--keep", f"{FIT},NodeResourcesBalancedAllocation"], "nothing to tune"),
])
def test_bad_options_are_refused_and_nothing_is_written(koordctl, saved, written, options, message):
    written.write_text("as it was")
    done = koordctl("simulate", "tune", "-f", saved(TIGHT), "--write-config", written, *options, exit_code=2)
    assert message in done.stderr and written.read_text() == "as it was"


def test_inputs_that_make_no_sense_are_refused(koordctl, saved, written):
    def refusal(*options):
        return koordctl("simulate", "tune", "--goal", "placed", "--write-config", written, *options, exit_code=2).stderr
    nodes, pods = saved(NODES), saved(SMALL)
    assert "no pod to place" in refusal("-f", nodes)
    assert "both searched on and reported on" in refusal("-f", nodes, "--search-on", pods, "--report-on", pods)
    assert "needs a replay" in refusal("-f", nodes, pods, "--expect", saved(expectations({"maxWait": "1m"})))
    assert not written.exists()


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_the_start_is_never_written_over(koordctl, saved, tmp_path, link):
    start = target = saved(DEFAULT_CONFIG)
    if link:
        target = tmp_path / "link.json"
        link(start, target)
    done = koordctl("simulate", "tune", "-f", saved(TIGHT), "--goal", "placed", "--config", start,
                    "--write-config", target, exit_code=2)
    assert "would destroy it" in done.stderr and json.loads(start.read_text()) == DEFAULT_CONFIG
