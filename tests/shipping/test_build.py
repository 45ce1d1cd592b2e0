"""scripts/koordctl and scripts/build make only what is asked for, and nothing twice."""
import json

import pytest


def compile_commands(build):
    entries = json.loads((build / "compile_commands.json").read_text())
    return {entry["output"]: entry["command"] for entry in entries}


def test_the_script_builds_the_program_that_it_runs_and_keeps_stdout_clean(run, koordctl, tmp_path):
    output = run("scripts/koordctl", "--version", env={"KOORD_BUILD": str(tmp_path)})
    assert output == koordctl("--version").stdout
    assert list(tmp_path.glob("libkoord/**/*.o")) == []


@pytest.mark.needs("curl", "grpc", "man")
def test_adding_commands_and_features_compiles_only_net_again(run, tmp_path):
    def configure(*words):
        run("scripts/build", "tools/koordctl", *words, env={"KOORD_BUILD": str(tmp_path)})
        return compile_commands(tmp_path)

    first = configure("simulate")
    assert [name for name in first if "koord-hook" in name or "koord-health" in name or "koord-rpc" in name] == []
    later = configure("all")
    changed = [name for name, command in first.items() if later.get(name) != command]
    assert len(later) > len(first) and [name for name in changed if "koord-net" not in name] == []
