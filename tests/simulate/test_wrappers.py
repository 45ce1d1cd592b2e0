"""Before and After functions at each of the twelve points."""
import pytest

from manifests import read_json, read_objects, write_case
from simulate.objects import bound, node, placements, pod, priority_class

# With no script, web goes to the emptier node.
TWO = [node("large", cpu="8", memory="16Gi"), node("small"), pod("web")]
CROWDED = [node("only"), priority_class("high", 10), bound(pod("old", cpu="4"), "only"),
           pod("web", priorityClassName="high")]
NO = 'koord.unschedulable("no")'

# A plugin that says in events where it was called, and changes nothing.
WITNESS = """
local function told(point, result)
  return function(pod) handle.event(pod, "Normal", point, "") return result end
end
koord.plugin("Mine", {
  pre_filter = told("pre_filter"), filter = told("filter"), post_filter = told("post_filter"),
  pre_score = told("pre_score"), score = told("score", 0), normalize_score = told("normalize_score"),
  reserve = told("reserve"), unreserve = told("unreserve"), permit = told("permit", REFUSAL),
  pre_bind = told("pre_bind"), bind = told("bind"), post_bind = told("post_bind"),
})
"""
WITNESS_FIRST = {"plugins": {"multiPoint": {"enabled": [{"name": "Mine"}]}, "bind": {"enabled": [{"name": "Mine"}]}}}
POINTS = ["pre_filter", "filter", "post_filter", "pre_score", "score", "normalize_score", "reserve", "unreserve",
          "permit", "pre_bind", "bind", "post_bind"]


def witnessed(scripted, point, functions, *options):
    script = WITNESS.replace("REFUSAL", NO if point == "unreserve" else "nil") + f'koord.wrap("Mine", {{{functions}}})'
    objects = TWO[:2] + [pod("web", cpu="99" if point == "post_filter" else "1")]
    result = scripted(script, objects, "--explain", "all", *options, profile=WITNESS_FIRST).result
    return result["pods"][0], {event["reason"] for event in result["events"]}


@pytest.mark.parametrize("point", POINTS)
def test_before_that_succeeds_lets_the_plugin_run(scripted, point):
    entry, called = witnessed(scripted, point, f"before_{point} = function() end")
    assert point in called and "changes" not in entry


@pytest.mark.parametrize("point", POINTS)
def test_before_that_does_not_succeed_skips_the_plugin_and_after(scripted, point):
    entry, called = witnessed(scripted, point, f"""
        before_{point} = function() return {NO} end,
        after_{point} = function(pod) handle.event(pod, "Normal", "after", "") end""")
    assert not called & {point, "after"}
    assert {(change["own"], change["changed"]) for change in entry["changes"]} == {(None, "Unschedulable: no")}
    assert (entry["node"] is None) == (point != "post_bind")


@pytest.mark.parametrize("point", ["pre_filter", "filter", "pre_score", "reserve", "permit", "pre_bind", "bind"])
def test_after_turns_success_into_failure(scripted, point):
    entry, called = witnessed(scripted, point, f"after_{point} = function() return {NO} end")
    assert point in called and entry["node"] is None and "no" in entry["message"]
    assert {(change["own"], change["changed"]) for change in entry["changes"]} == {("Success", "Unschedulable: no")}


def test_after_filter_admits_a_node(scripted):
    script = """koord.wrap("NodeResourcesFit", {after_filter = function(_, node)
        if node.name == "small" then return koord.success() end end})"""
    entry, = scripted(script, TWO[:2] + [pod("web", cpu="99")], "--explain", "all").result["pods"]
    assert entry["node"] == "small"
    assert entry["changes"] == [{"point": "Filter", "plugin": "NodeResourcesFit", "node": "small", "changed": "Success",
                                 "own": "UnschedulableAndUnresolvable: Insufficient cpu"}]


def test_after_pre_filter_limits_the_nodes(scripted):
    script = 'koord.wrap("NodeResourcesFit", {after_pre_filter = function() return nil, {"small"} end})'
    assert placements(scripted(script, TWO).result) == {"web": "small"}


def test_after_score_moves_the_pod(scripted):
    script = 'koord.wrap("NodeResourcesFit", {after_score = function(_, _, _, score) return 100 - score end})'
    entry, = scripted(script, TWO, "--explain", "all").result["pods"]
    assert entry["node"] == "small"
    assert {change["node"]: (change["own"], change["changed"]) for change in entry["changes"]} == {
        "large": ("90", "10"), "small": ("81", "19")}


def test_after_normalize_score_moves_the_pod(scripted):
    script = 'koord.wrap("TaintToleration", {after_normalize_score = function(_, scores) scores.large = 0 end})'
    assert placements(scripted(script, TWO).result) == {"web": "small"}


def test_after_post_filter_has_the_last_word(scripted):
    script = """koord.wrap("DefaultPreemption", {after_post_filter = function(pod, _, _, status)
        handle.evict(handle.node("only").pods[1]) return koord.success(), "only" end})"""
    never = [*CROWDED[:3], pod("web")]
    entry, = scripted(script, never).result["pods"]
    assert (entry["node"], entry["victims"]) == ("only", ["default/old"])


def test_before_post_filter_prevents_an_eviction(scripted):
    script = f'koord.wrap("DefaultPreemption", {{before_post_filter = function() return {NO} end}})'
    assert scripted(script, CROWDED).result["summary"]["victims"] == 0


@pytest.mark.parametrize("point", ["unreserve", "post_bind"])
def test_after_a_point_without_a_result_acts_through_the_handle(scripted, point):
    script = f"""
        local is_open = false
        koord.plugin("Mine", {{
          pre_enqueue = function(pod) if pod.name == "late" and not is_open then return {NO} end end,
          permit = function(pod) if pod.name == "web" and "{point}" == "unreserve" then return {NO} end end,
          {point} = function() end}})"""
    opener = f'koord.wrap("Mine", {{after_{point} = function() is_open = true handle.activate("default/late") end}})'
    objects = TWO[:2] + [pod("late"), pod("web")]
    assert placements(scripted(script, objects).result)["late"] is None
    assert placements(scripted(script + opener, objects).result)["late"] is not None


def test_filter_functions_run_though_the_plugin_has_nothing_to_check(scripted):
    script = f'koord.wrap("NodePorts", {{after_filter = function(_, n) return n.name == "large" and {NO} or nil end}})'
    assert placements(scripted(script, TWO).result) == {"web": "small"}


def test_skip_turns_a_filter_off(scripted):
    script = 'koord.wrap("NodeResourcesFit", {before_pre_filter = function() return koord.skip() end})'
    assert placements(scripted(script, [node("a"), pod("web", cpu="99")]).result) == {"web": "a"}


@pytest.mark.parametrize("case", ["mixed-1", "preemption-1", "volumes-1", "devices-1", "sampling-1"])
def test_functions_that_change_nothing_change_nothing(koordctl, saved, tmp_path, case):
    directory = koordctl.project / "tests/oracle/cases" / case
    write_case(tmp_path, read_objects(directory), read_json(directory / "config.json"))
    command = ["simulate", "-f", tmp_path / "cluster.json", "--config", tmp_path / "config.json"]
    functions = ", ".join(f"{side}_{point} = function() end" for side in ("before", "after") for point in POINTS)
    script = saved(f'koord.wrap("*", {{{functions}}})', ".lua")
    assert (koordctl.json(*command, "--plugin", script, exit_code=(0, 1))["pods"]
            == koordctl.json(*command, exit_code=(0, 1))["pods"])
