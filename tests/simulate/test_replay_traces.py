"""The files of --trace: a CSV of tasks, and a file of kube-scheduler-simulator's recorder."""
import json

import pytest

from simulate.objects import bound, node, pod
from simulate.pool_objects import codes
from simulate.replay_objects import by_name, date, starts

CLEAN = "name,arrival,duration,cpu\nfirst,2026-03-02 09:00:00,5400,2.5\nsecond,2026-03-02 13:30:00,60,2\n"


@pytest.fixture
def traced(koordctl, saved):
    cluster = node("a", labels={"rack": "one"})
    cluster["status"]["allocatable"]["nvidia.com/gpu"] = "2"

    def run(content, exit_code=0):
        path = saved("", ".csv")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        done = koordctl("simulate", "replay", "-f", saved([cluster]), "--trace", path, "-o", "json",
                        exit_code=exit_code)
        return json.loads(done.stdout) if exit_code < 2 else done.stderr.replace(str(path), "FILE")
    return run


@pytest.mark.parametrize("content", [
    CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    CLEAN.replace("\n", "\r"),
    CLEAN.replace(",", "\t").encode("utf-16"),
    CLEAN.replace(",", ";").replace("2.5", "2,5").replace("2026-03-02", "02.03.2026"),
    "sep=;\n" + CLEAN.replace(",", ";"),
    "Tasks of March,,,\n,,,\n" + CLEAN + ",,,\n",
    CLEAN.replace(",", " , ").replace("name", " Name").replace("cpu", "CPU"),
    CLEAN.replace("first", '"first"').replace("\n", ",\n"),
    CLEAN.replace("5400", "1:30:00").replace(",60,", ",1m,").replace("2.5", "2500m"),
    CLEAN.replace("09:00:00", "9:00 AM").replace("13:30:00", "1:30:00 PM").replace("-03-02", "/3/2"),
    CLEAN.replace(" 09:00:00", "T10:00:00+01:00").replace("2026-03-02 13:30:00", "1772458200")])
def test_each_way_to_save_a_sheet_gives_the_same(traced, content):
    result = traced(content)
    assert result == traced(CLEAN)
    assert result["startTime"] == "2026-03-02T09:00:00Z"
    assert by_name(result, "endSeconds") == {"first": 5400, "second": 16260}


@pytest.mark.parametrize("row, message", [
    ("x,soon,5,1", "arrival: is no time"),
    ("x,,5,1", "arrival: is empty"),
    ("x,-1,5,1", "arrival: is negative"),
    ("x,nan,5,1", "arrival: is no time"),
    ("x,2026-02-30 10:00,5,1", "arrival: is no valid date"),
    ("x,03/02/2026 10:00,5,1", "arrival: does not say whether the day or the month comes first"),
    ("x,2026-03-02 10:00,5,1", "arrival: mixes dates with times since the start"),
    ("x,1772458200000,5,1", "arrival: is after the year 2199 (a number counts seconds, not milliseconds"),
    ("x,1.77246E+09,5,1", "arrival: has lost digits"),
    ("x,1,-5,1", "duration: is negative"),
    ("x,1,1:30,1", "duration: could be hours and minutes, or minutes and seconds"),
    ("x,1,1e12,1", "duration: passes the limit of ten years"),
    ('x,1,"1,200",1', "duration: could have a decimal mark"),
    ("x,1,5,#N/A", "cpu: is no quantity"),
    ("x,1,5", "has 3 cells, and there are 4 columns"),
    ('"x,1,5,1', "a quotation mark is never closed"),
    ('"x\ny",1,5,1', "name: may not contain a line break"),
    ("good,1,5,1", "has the name of the pod at FILE:2")])
def test_a_bad_row_is_named(traced, row, message):
    assert f"FILE:3: row 3: {message}" in traced(f"name,arrival,duration,cpu\ngood,0,5,1\n{row}\n", exit_code=2)


@pytest.mark.parametrize("content, message", [
    ("", "is empty"),
    ("arrival,duration,cpu\n", "has no task"),
    ("name,duration,cpu\nx,5,1\n", "row 1: has no column arrival"),
    ("arrival,duration,cpu,memroy\n0,5,1,1Gi\n", 'did you mean "memory"'),
    ("arrival,duration,memory\n0,5,16\n", "row 2: memory: is less than 1Mi"),
    ("arrival,duration,gpu\n0,5,0.5\n", "row 2: gpu: must be a whole number"),
    ("arrival,start,end,cpu\n10,5,20,1\n", "row 2: start: is before the task's arrival"),
    ("arrival,start,end,cpu\n10,15,12,1\n", "row 2: end: is before the task's start"),
    ("arrival,duration,cpu\n46083,5,1\n46083.375,5,1\n", "row 3: arrival: could be seconds, or a spreadsheet's count"),
    ("name,arrival,duration,cpu\nx,0,5,1\nTotal,0,5,1\n", "row 3: looks like a row of totals"),
    ("arrival,duration,cpu\n0,5,1" + "," * 20000, "row 2: passes the limit of 16384 cells")],
    ids=lambda text: text[:40])
def test_a_bad_file_is_explained(traced, content, message):
    assert message in traced(content, exit_code=2)


def test_a_spreadsheets_own_file_is_refused(koordctl, saved):
    assert "save it as CSV" in koordctl("simulate", "replay", "--trace", saved("PK", ".xlsx"), exit_code=2).stderr


def test_manifests_may_be_the_trace(koordctl, saved):
    manifests = saved("# A comment\n" + json.dumps(pod("p")), ".yaml")
    assert starts(koordctl.json("simulate", "replay", "-f", saved([node("a")]), "--trace", manifests)) == {"p": 0}


def test_a_task_with_a_priority_preempts_and_its_victim_starts_over(traced):
    result = traced("name,arrival,duration,gpu,priority\nlow,0,100,2,\nhigh,30,10,1,5.0\n")
    assert by_name(result, "endSeconds") == {"low": 140, "high": 40} and result["summary"]["evictions"] == 1


def test_the_other_columns(traced):
    result = traced("namespace,arrival,duration,cpu,node_selector,labels,owner\n"
                    'one,0,5,1,rack=one,"a=b,c=d",me\ntwo,0,5,1,rack=two,,me\n', exit_code=1)
    assert starts(result) == {"row-2": 0, "row-3": None}
    assert [each["namespace"] for each in result["waits"]["byNamespace"]] == ["one", "two"]
    assert "trace-columns-ignored" in codes(result)


def test_the_columns_of_alibabas_trace(traced):
    """A task runs from its scheduled_time to its deletion_time. One that has none gives up at its deletion_time."""
    result = traced("name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,"
                    "scheduled_time\nran,1E+03,1024,2,1000,,LS,Running,0,130,30\n"
                    "left,1000,1024,1,460,,LS,Pending,5,50,\n")
    assert by_name(result, "endSeconds") == {"ran": 100, "left": None}
    assert [each["size"] for each in result["waits"]["bySize"]] == ["1 GPU", "2 GPUs"]


def record(seconds, event, obj):
    resource = obj if event != "Delete" else {key: obj[key] for key in ("apiVersion", "kind")} | {
        "metadata": {key: obj["metadata"][key] for key in ("name", "namespace") if key in obj["metadata"]}}
    return json.dumps({"time": date(seconds), "event": event, "resource": resource}) + "\n"


RECORDS = [
    record(0, "Add", node("a")), record(0, "Add", bound(pod("old", "2"), "a")),
    record(10, "Add", pod("p", "3")), record(50, "Delete", pod("old")), record(70, "Update", bound(pod("p", "3"), "a")),
    record(100, "Delete", pod("p")), record(110, "Add", pod("p", "6")), record(200, "Add", node("b", "8")),
    record(205, "Update", bound(pod("p", "6"), "b")),
    record(225, "Update", bound(pod("p", "6"), "b") | {"status": {"phase": "Succeeded"}})]


def test_a_recorders_pods_are_placed_again_and_run_as_long_as_they_did(koordctl):
    result = koordctl.json("simulate", "replay", "--trace", "-", stdin="".join(RECORDS))
    assert [(each["name"], each["node"], each["waitSeconds"], each["endSeconds"] - each["startSeconds"])
            for each in result["pods"]] == [("p", "a", 40, 30), ("p.2", "b", 90, 20)]


@pytest.mark.parametrize("line, message", [
    (record(-100, "Add", pod("q")), "is over a minute before"),
    (record(10, "Add", pod("q")).replace(date(10), "noon"), "time"),
    (record(10, "Add", pod("q", "many")), "cpu"),
    (record(10, "Patch", pod("q")), "event")])
def test_a_bad_record_is_named(koordctl, saved, line, message):
    path = saved("".join([*RECORDS[:2], line]))
    error = koordctl("simulate", "replay", "--trace", path, exit_code=2).stderr
    assert f"{path}:3:" in error and message in error
