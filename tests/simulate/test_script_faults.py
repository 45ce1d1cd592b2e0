"""Scripts that are wrong, or that reach for what they may not have."""
import pytest

from simulate.objects import node, pod

CLUSTER = [node("a"), node("b"), pod("web")]


def at(point, body):
    """The body is on line 3."""
    return f'koord.plugin("Mine", {{\n{point} = function(pod, node)\n{body}\nend}})'


@pytest.mark.parametrize("script, words", [
    ("\n\nlocal = 1", ".lua:3: <name> expected"),
    (at("filter", "return nil + 1"), ".lua:3: filter of Mine: attempt to perform arithmetic"),
    (at("filter", "error({})"), ".lua:3: filter of Mine: table"),
    (at("filter", "return pod.lables"), '.lua:3: filter of Mine: a pod has no member "lables"'),
    (at("filter", "return false"), ".lua:2: filter of Mine: expected a status"),
    (at("score", "return 0/0"), "is not a usable score"),
    (at("score", "return '1'"), "expected a score"),
    (at("permit", "return koord.wait()"), "seconds to wait"),
    (at("filter", "handle.run_filters(node)"), "works only from post_filter"),
    (at("score", "handle.run_scores({node})"), "more than 8 deep"),
    (at("filter", "handle.evict(pod)"), "only in post_filter"),
    (at("filter", "handle.list('Secret')"), "is not among those"),
    (at("filter", "koord.wrap('x', {})"), "only while the script loads"),
    (at("filtre", ""), 'did you mean "filter"'),
    ("koord.wrap('NodeResourceFit', {after_filter = print})", 'did you mean "NodeResourcesFit"'),
    ("koord.plugin('NodePorts', {filter = print})", "already a plugin"),
    ('koord.plugin("Mine", {})', "no function for any extension point"),
    ('koord.plugin("Mine", {configure = print})', "no function for any extension point"),
    ("koord.wrap('NodePorts', {})", "no function for any extension point"),
    ('koord.plugin("Mine", {score = print, add_pod = print})', "only for a plugin that has a filter"),
    (at("score", "handle.run_filters(node, {remvoe = {}})"), "are add, remove and nominated"),
    (at("filter", "handle.feature_gate('Warp')"), "there is no feature gate Warp"),
    ("local unused = 1", "declares nothing"),
    ("\x1bLuaT", "binary chunk"),
])
def test_a_fault_names_its_place(scripted, script, words):
    done = scripted(script, CLUSTER, exit_code=2)
    assert words in done.stderr and done.stdout == ""


@pytest.mark.parametrize("name", ["io", "os", "package", "require", "debug", "load", "loadfile", "dofile", "coroutine"])
def test_the_outside_is_out_of_reach(scripted, name):
    assert "is nil" in scripted(at("filter", f"assert({name}, 'is nil')"), CLUSTER, exit_code=2).stderr


@pytest.mark.parametrize("body, words", [
    ("while true do end", ".lua:3: the script passes the limit of 100000000 instructions"),
    ("while true do pcall(function() while true do end end) end", "instructions"),
    ("local text = ('x'):rep(1 << 30)", "limit of 512 MiB"),
    ("local text = ('x'):rep(1 << 24) while true do handle.event(pod, 'Normal', '', text) end", "limit of 512 MiB"),
    ("return koord.unschedulable(('x'):rep(1 << 20):rep(200))", "limit of 512 MiB"),
    ("local function deep() return 1 + deep() end deep()", "stack overflow"),
    ("setmetatable({}, {__gc = function() while true do end end})", "__gc is not available"),
    ("string.find(('a'):rep(100000), '.-.-.-.-b')", "seconds in one library function"),
])
def test_a_script_cannot_run_away(scripted, body, words):
    assert words in scripted(at("filter", body), CLUSTER, exit_code=2).stderr


def test_each_node_has_the_whole_limit_of_instructions(scripted):
    scripted(at("filter", "for step = 1, 60e6 do end"), CLUSTER, exit_code=0)


def test_a_limit_ends_the_run_at_its_node_even_if_the_script_catches_it(scripted):
    body = "if node.name == 'b' then print('went on') end pcall(handle.run_scores, {node})"
    said = scripted(at("score", body), CLUSTER, exit_code=2).stderr
    assert "more than 8 deep" in said and "went on" not in said


def test_a_score_out_of_range_is_the_schedulers_error(scripted):
    entry, = scripted(at("score", "return 101"), CLUSTER, exit_code=1).result["pods"]
    assert entry["reason"] == "SchedulerError" and "invalid score 101" in entry["message"]


def test_a_syntax_error_does_not_quote_the_script(scripted):
    done = scripted('local token = "hunter2\nreturn', CLUSTER, exit_code=2)
    assert ".lua:1: unfinished string" in done.stderr and "hunter2" not in done.stderr


def test_allowing_for_a_plugin_that_no_pod_waits_for_is_a_fault(scripted):
    script = at("permit", "handle.allow('default/web', 'Mien') return koord.wait(), 1")
    assert "no plugin Mien runs at Permit" in scripted(script, [*CLUSTER, pod("api")], exit_code=2).stderr


def test_a_function_at_a_point_that_is_not_enabled_is_reported(scripted):
    script = 'koord.plugin("Mine", {filter = function() end, score = print})'
    done = scripted(script, CLUSTER, profile={"plugins": {"filter": {"enabled": [{"name": "Mine"}]}}})
    warning, = done.result["warnings"]
    assert "Mine does not run at Score" in warning


def test_functions_that_would_never_run_are_reported(scripted):
    script = "koord.plugin('Idle', {filter = print}) koord.wrap('NodePorts', {after_score = print})"
    first, second = scripted(script, CLUSTER).result["warnings"]
    assert "Idle does not run" in first and "NodePorts does not run at Score" in second


def test_chance_and_table_order_are_the_same_on_each_run(scripted):
    body = "local s = '' for key in pairs({b = 1, c = 1, a = 1}) do s = s .. key end print(s, math.random(1e9))"
    first, second = (scripted(at("reserve", body), CLUSTER).stderr.split(": ")[-1] for _ in range(2))
    assert first == second and first.startswith("abc ")
