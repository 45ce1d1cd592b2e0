"""To have checked nothing is never a good verdict."""
import pytest

from health.node_tree import by_name


@pytest.mark.parametrize("name", ["cpuRequest", "conntrack", "pressure", "clockSync", "kubelet"])
def test_a_check_that_only_names_is_not_skipped(koordctl, tree, name):
    assert by_name(koordctl.json("health", *tree.options()))[name]["status"] == "skipped"
    results = by_name(koordctl.json("health", *tree.options(), "--only", f"load5,{name}", exit_code=3))
    assert (results["load5"]["status"], results[name]["status"]) == ("ok", "unknown")


def test_a_check_that_the_config_names_needs_its_input(koordctl, tree):
    config = tree.configure({"podNum": {"warning": 80}})
    result = by_name(koordctl.json("health", *tree.options(), "--config", config, exit_code=3))["podNum"]
    assert result["status"] == "unknown" and "--kube-api" in result["message"]


def test_one_config_serves_nodes_whose_kernel_lacks_a_feature(koordctl, tree):
    config = tree.configure({"conntrack": {"warning": 80}})
    assert by_name(koordctl.json("health", *tree.options(), "--config", config))["conntrack"]["status"] == "skipped"


def test_a_sweep_in_which_every_check_is_skipped_is_unknown(health, tree):
    done = health("--quiet", "--config", tree.configure({"conntrack": True, "pressure": True}), exit_code=3)
    assert "UNKNOWN: 2 unknown" in done.stdout


@pytest.mark.parametrize("selector", [{"include": "no-such*"}, {"exclude": "*"}])
@pytest.mark.parametrize("name", ["bandWidth", "deviceIo", "mountpointInode", "mountpointStorage", "readOnlyMounts",
                                  "pressure", "dProcessNum", "zProcessNum", "fileDescriptor"])
def test_a_filter_that_selects_nothing_is_unknown(koordctl, tree, name, selector):
    config = tree.configure({name: selector})
    result = by_name(koordctl.json("health", *tree.options(), "--config", config, exit_code=3))[name]
    assert result["status"] == "unknown" and "is selected" in result["message"]
