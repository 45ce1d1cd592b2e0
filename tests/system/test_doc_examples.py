"""The commands that the docs and the manual mark `on a node` do what is shown, on a real node of a real cluster."""
import json
import shutil

import pytest

from doc_examples import PAGES, examples_in, prepare_directory
from testbed import pod_manifest
from testbed.configs import NODE

# What docs/replace-koordlet.md has its reader note down.
CHART_GATES = "BECPUEvict=true,BEMemoryEvict=true,CgroupReconcile=true,Accelerators=true"
WEB = {"requests": {"cpu": "100m", "memory": "32Mi"}, "limits": {"cpu": "200m", "memory": "64Mi"}}


def node_examples(page):
    return [example for example in examples_in(page) if example.needs_a_node]


@pytest.fixture(scope="module")
def bed(start_testbed):
    """It has what the pages speak of: the pod shop/web, the label pool=gpu, and two kubeconfig files."""
    # With systemd, /etc is the testbed's own.
    bed = start_testbed(api=True, systemd=True)
    for source, name in ((bed.kubeconfig, "koordctl/kubeconfig"), (bed.kubelet_kubeconfig, "kubernetes/kubelet.conf")):
        bed.path(f"/etc/{name}").parent.mkdir(exist_ok=True)
        shutil.copy(source, bed.path(f"/etc/{name}"))
    bed.kubectl("label", "node", NODE, "pool=gpu")
    bed.kubectl("create", "namespace", "shop")
    pod = pod_manifest("web", resources=WEB)
    pod["metadata"]["namespace"] = "shop"
    bed.api("POST", "/api/v1/namespaces/shop/pods", pod)
    bed.kubectl("wait", "--namespace=shop", "pod/web", "--for=condition=Ready", "--timeout=4m")
    return bed


@pytest.mark.parametrize("page", [page for page in PAGES if node_examples(page)], ids=lambda page: page.name)
def test_commands_do_what_is_shown(bed, koordctl, tmp_path, page):
    prepare_directory(tmp_path, page)
    (tmp_path / "release.yaml").write_text(json.dumps(pod_manifest("new", nodeName=None)))
    path = f"{koordctl.path.parent}:{bed.environment['PATH']}"
    problems = []
    for example in node_examples(page):
        done = bed.run("env", f"--chdir={tmp_path}", "bash", "-o", "pipefail", "-c", example.command_that_ends,
                       env={"PATH": path, "NODE_NAME": NODE, "GATES": CHART_GATES}, check=False)
        problems += example.problems_of(done)
    assert not problems, "\n".join(problems)
