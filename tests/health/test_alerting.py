"""The alert rules and the Icinga command of examples/, in promtool and in Icinga."""
import json
import re
import subprocess

import pytest
import yaml

from testbed import Unavailable, fetch, wait_for

TARGET = 'job="node",instance="n1"'
MINUTES = 80


def fetched(program):
    try:
        return program()
    except Unavailable as reason:
        pytest.skip(str(reason))


def series_of(reports):
    """promtool's input for one report each minute, where None is a scrape that has none. Its clock starts at 0."""
    values = {f"up{{{TARGET}}}": [1] * len(reports)}
    for minute, report in enumerate(reports):
        for name, labels, value in re.findall(r"^(\w+)(?:\{(.*)\})? (\S+)$", report or "", re.MULTILINE):
            series = f"{name}{{{','.join(filter(None, [labels, TARGET]))}}}"
            values.setdefault(series, ["stale"] * len(reports))[minute] = value
    return [{"series": series, "values": " ".join(map(str, row))} for series, row in values.items()]


def stamped(report, minute):
    return re.sub(r"^(koordctl_health_last_run_timestamp_seconds) .*", rf"\1 {60 * minute}", report, flags=re.MULTILINE)


def test_the_alert_rules_fire_on_what_the_command_writes(koordctl, health, tree, tmp_path):
    def report(config=None):
        options = ["--config", tree.configure(config)] if config else []
        return health("--only", "freeMemory,load5,kernelLog,processNum", "-o", "prometheus", *options,
                      exit_code=None).stdout

    well = report()
    tree.set_free_memory(8)
    tight = report()
    tree.set_free_memory(2)
    full = report()
    tree.write("proc/meminfo", "")
    blind = report()
    tree.set_free_memory(50)
    tree.set_load(99)
    busy = report()
    tree.set_load(1)
    tree.write("dev/kmsg", "3,1,9999000000,-;it broke\n")
    logged = report({"kernelLog": {"criticalTexts": ["it broke"]}})
    tree.set_load(99)
    tree.set_free_memory(2)
    tree.write("proc/sys/kernel/pid_max", "")
    silence = {"silence": {"until": "2999-01-01T00:00:00Z", "reason": "known"}}
    silenced = report(dict.fromkeys(["freeMemory", "load5", "processNum"], silence) |
                      {"kernelLog": silence | {"criticalTexts": ["it broke"]}})

    def sweeps(*reports):
        """One each five minutes, as from cron. The last stays."""
        return [stamped(reports[min(minute // 5, len(reports) - 1)], minute // 5 * 5) for minute in range(MINUTES)]

    unfit, not_passing = "KoordctlNodeUnfit", "KoordctlCheckNotPassing"
    # What is written, and for some minutes the alerts that then fire.
    cases = [
        (sweeps(well), {70: []}),
        (sweeps(full, well), {4: [], 7: []}),
        (sweeps(full), {5: [], 7: [unfit], 70: [unfit, not_passing]}),
        (sweeps(logged, well), {1: ["KoordctlKernelFault"], 7: []}),
        (sweeps(busy), {14: [], 16: ["KoordctlCheckCritical"]}),
        (sweeps(blind), {14: [], 16: ["KoordctlCheckUnknown"]}),
        (sweeps(*[tight, blind] * 8), {59: [], 61: [not_passing]}),
        (sweeps(silenced), {70: []}),
        ([stamped(well, 0)] * MINUTES, {15: [], 18: ["KoordctlHealthStale"]}),
        (sweeps(well)[:5] + [None] * 30, {19: [], 21: ["KoordctlHealthMissing"]}),
    ]
    rules = koordctl.project / "examples/prometheus/koordctl-health.rules.yaml"
    tests = [{"interval": "1m", "input_series": series_of(reports), "promql_expr_test": [
        {"expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": f"{minute}m",
         "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in names]}
        for minute, names in firing.items()]} for reports, firing in cases]
    (tmp_path / "tests.json").write_text(json.dumps({"rule_files": [str(rules)], "tests": tests}))
    for arguments, stdin in ((["check", "rules", "--lint-fatal", rules], ""), (["check", "metrics"], silenced),
                             (["test", "rules", tmp_path / "tests.json"], "")):
        done = subprocess.run([fetched(fetch.promtool), *arguments], input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    shipped = {rule["alert"] for rule in yaml.safe_load(rules.read_text())["groups"][0]["rules"]}
    assert {name for _, firing in cases for names in firing.values() for name in names} == shipped
    assert set(re.findall(r"`(Koordctl\w+)`", (koordctl.project / "docs/cron-sweep.md").read_text())) == shipped


def test_icinga_runs_the_command(koordctl, tree, jail, tmp_path):
    icinga = fetched(fetch.icinga)
    tree.set_free_memory(2)
    tree.set_load(10)
    services = {"both": ["load5", "freeMemory"], "load": "load5", "well": "processNum", "slip": "laod5"}
    (tmp_path / "icinga2.conf").write_text(f"""
        include "{koordctl.project}/examples/icinga/koordctl-health.conf"
        object CheckerComponent "checker" {{}}
        object PerfdataWriter "results" {{
          host_temp_path = "/run/icinga/unfinished"
          host_perfdata_path = "/run/icinga/hosts"
          service_temp_path = "{tmp_path}/unfinished"
          service_perfdata_path = "{tmp_path}/results"
          service_format_template = "$service.name$;$service.state$;$service.output$;$service.perfdata$;END"
          rotation_interval = 1s
        }}
        object Host "n1" {{
          check_command = "koordctl-health"
          enable_active_checks = false
          vars.koordctl_health_program = "{koordctl.path}"
          vars.koordctl_health_root = "{tree.root}"
          vars.koordctl_health_timeout = "50s"
        }}""" + "".join(f"""
        object Service "{name}" {{
          host_name = "n1"
          check_command = "koordctl-health"
          check_interval = 1s
          retry_interval = 1s
          vars.koordctl_health_only = {json.dumps(only)}
        }}""" for name, only in services.items()))
    jail.run("mkdir", "/run/icinga")
    places = [f"-D{place}Dir=/run/icinga" for place in ("Data", "Log", "Cache", "Spool", "InitRun", "Zones")]
    jail.spawn(icinga, "daemon", "--config", tmp_path / "icinga2.conf", "-DRunAsUser=root", "-DRunAsGroup=root",
               *places)

    def results():
        records = [record for file in tmp_path.glob("results.*") for record in file.read_text().split(";END\n")[:-1]]
        rows = {record.split(";")[0]: record for record in records}
        return rows if len(rows) == len(services) else None

    rows = wait_for("a result of each service", results, 600)
    assert re.fullmatch(r"both;CRITICAL;HEALTH CRITICAL: freeMemory \(\+1 more\): .*"
                        r";freeMemory=2%;10:;5: load5=2.5;2;4", rows["both"], re.DOTALL)
    assert [rows[name].split(";")[1] for name in ("load", "well", "slip")] == ["WARNING", "OK", "UNKNOWN"]
