"""No command gives a verdict on input that it has not read whole, and its message has the real cause."""
import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import pytest
import yaml

from manifests import DEFAULT_CONFIG, manifest
from simulate.objects import node, placements, pod, simulate, text_of, workload

SECRET = "made-up-secret"
NODE = yaml.safe_dump(node("a"))
POD = yaml.safe_dump(pod("web"))
DUMP = yaml.safe_dump({"apiVersion": "v1", "items": [node("a"), pod("web")], "kind": "List"})


def page(*pods, **metadata):
    return {"apiVersion": "v1", "kind": "PodList", "metadata": {"resourceVersion": "7"} | metadata, "items": list(pods)}


def archived(form):
    packed = io.BytesIO()
    if form == "zip":
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr("pod.yaml", POD)
    else:
        with tarfile.open(fileobj=packed, mode="w") as archive:
            archive.addfile(tarfile.TarInfo("pod.yaml"))
    return packed.getvalue()


REFUSED = {
    "empty": ("", "holds no objects"),
    "comments": ("---\n# Source: chart/templates/a.yaml\n---\n", "holds no objects"),
    "null": ("null\n", "holds no objects"),
    "empty object": ("{}", "holds no objects"),
    "refusal": ({"apiVersion": "v1", "kind": "Status", "status": "Failure", "message": "pods is forbidden"},
                "forbidden"),
    "table": ({"apiVersion": "meta.k8s.io/v1", "kind": "Table", "rows": []}, "only describes"),
    "metadata only": ({"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadataList", "items": [{}]},
                      "only describes"),
    "first page": (page(pod("web"), **{"continue": "x"}), "incomplete"),
    "count of the rest": (page(pod("web"), remainingItemCount=3), "incomplete"),
    "middle page": (text_of([page(pod("a"), remainingItemCount=2), page(pod("c"))]), "incomplete"),
    "cut list": (DUMP[:DUMP.rindex("kind")], "cut short"),
    "cut in an item": (DUMP[:DUMP.index("    - image")], "cut short"),
    "cut in a kind": (DUMP[:-3], "cut short"),
    "cut JSON": (json.dumps(pod("web"))[:-9], "cut short"),
    "cut quotes": ('a: "b', "cut short"),
    "kubectl's error": ('Error from server (Forbidden): pods is forbidden: User "ci"\n', "command that failed"),
    "kubectl's error after a list": (DUMP + 'Error from server (NotFound): pods "x" not found\n',
                                     "command that failed"),
    "no server": ("The connection to the server was refused - did you specify the right host?", "command that failed"),
    "helm's error": ("Error: chart requires kubeVersion\n", "command that failed"),
    "kubectl's table": ("NAME   READY   STATUS\nweb    1/1     Running\n", "-o yaml"),
    "helm's pull": ("Pulled: example.com/shop:1\nDigest: sha256:01\n---\n" + POD, "helm"),
    "later snapshot": ({"apiVersion": "koordctl/v2", "kind": "List", "items": [{"new": "form"}]}, "koordctl/v2"),
    "later state": (page(resourceVersion="koordctl/v2"), "koordctl/v2"),
    "a result": ({"apiVersion": "koordctl/v1", "kind": "SimulationResult"}, "koordctl's own"),
    "no separator": (POD + POD.replace("web", "other"), "repeated"),
    "no apiVersion": (POD.replace("apiVersion: v1\n", ""), "apiVersion"),
    "no such kind": (POD.replace("kind: Pod", "kind: Container"), "no such kind"),
    "kustomization": ({"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"}, "kubectl kustomize"),
    "bare kustomization": ("resources: [../base]\n", "kubectl kustomize"),
    "Flux": (manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web"), "helm template"),
    "Argo CD": (manifest("argoproj.io/v1alpha1", "Application", "web"), "argocd app manifests"),
    "template": ("{{- if .Values.enabled }}\n" + POD + "{{- end }}\n", "not rendered"),
    "template in a value": (POD.replace("app:1", "{{ .Values.image }}"), "not rendered"),
    "conflict": (POD.replace("  name: web\n", "<<<<<<< HEAD\n  name: a\n=======\n  name: b\n>>>>>>> main\n"),
                 "conflict"),
    "colours": (POD.replace("kind", "\x1b[36mkind\x1b[0m"), "colour"),
    "trailing comma": ('{"kind": "Pod",}', "comma"),
    "gzip": (gzip.compress(POD.encode()), "gzip"),
    "xz": (lzma.compress(POD.encode()), "xz"),
    "bzip2": (bz2.compress(POD.encode()), "bzip2"),
    "zip": (archived("zip"), "zip archive"),
    "tar": (archived("tar"), "tar archive"),
    "UTF-16 without a mark": (POD.encode("utf-16-le"), "byte order mark"),
    "UTF-32": (POD.encode("utf-32"), "UTF-32"),
}


def write(path, content):
    text = json.dumps(content) if isinstance(content, dict) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.mark.parametrize("command", [
    "simulate",
    pytest.param("hook plan --assume v2-systemd", marks=pytest.mark.needs("hook")),
    pytest.param("health fleet", marks=pytest.mark.needs("health")),
])
@pytest.mark.parametrize("case", REFUSED)
def test_the_cause_is_named(koordctl, tmp_path, command, case):
    content, cause = REFUSED[case]
    write(tmp_path / "given", content)
    done = koordctl(*command.split(), "-f", "-", "-f", "given", stdin=NODE.replace("name: a", "name: a\n  uid: a"),
                    exit_code=2, cwd=tmp_path)
    assert done.stdout == ""
    assert "given" in done.stderr and cause in done.stderr, done.stderr


@pytest.mark.parametrize("answer, pods", [
    ([page()], []),
    ([[]], []),
    ([page(pod("c")), page(pod("a"), remainingItemCount=2), page(pod("b"), remainingItemCount=1)], ["a", "b", "c"]),
    ([{"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": "a", "uid": "a"}}], []),
])
def test_a_whole_answer_is_read(koordctl, tmp_path, answer, pods):
    result = simulate(koordctl, [node("a")], "-f", write(tmp_path / "answer", text_of(answer)))
    assert sorted(placements(result)) == pods


@pytest.mark.parametrize("text", [
    f"kind: Secret\nstringData:\n  password: *{SECRET}\n",
    f'{{"kind": "Secret", "stringData": {{"password": "{SECRET}',
    f'{{"kind": "Secret", "stringData": {{"password": {SECRET}}}}}',
    f"kind: Secret\nstringData:\n  password: @{SECRET}\n",
    SECRET,
    POD.replace("image: app:1", f"image: app:1\n    env: {SECRET}"),
    POD.replace("image: app:1", f"image: app:1\n    imagePullPolicy: {SECRET}"),
    POD.replace("1Gi", SECRET),
    POD.replace("labels: {}", f"labels: {{token: {SECRET}!}}"),
])
def test_a_message_quotes_no_value(koordctl, text):
    done = koordctl("simulate", "-f", "-", stdin=text, exit_code=2)
    assert "<stdin>:" in done.stderr and SECRET not in done.stderr


@pytest.mark.parametrize("old, new", [("app:1", "${IMAGE}"), ("1Gi", "${MEMORY}"), ("default", "$NAMESPACE"),
                                      ("name: web", "name: web-$(STAGE)")])
def test_a_variable_that_is_not_expanded(koordctl, old, new):
    assert "not expanded" in koordctl("simulate", "-f", "-", stdin=POD.replace(old, new), exit_code=2).stderr


def test_a_variable_for_the_containers_own_shell_is_no_fault(koordctl):
    web = pod("web")
    web["spec"]["containers"][0] |= {"args": ["echo ${HOME} {{x}}"], "env": [{"name": "A", "value": "$(B)"}]}
    assert placements(simulate(koordctl, [node("a"), web])) == {"web": "a"}


def test_linked_directories_are_read_once(koordctl, tmp_path):
    write(tmp_path / "release/node.yaml", NODE)
    write(tmp_path / "release/empty.yaml", "")
    write(tmp_path / "release/node.yaml.orig", NODE)
    write(tmp_path / "common/POD.YML", POD)
    write(tmp_path / "common/POD.YML.tpl", "{{ rendered beside it }}")
    for link, target in [("release/common", "../common"), ("release/again", "../common"), ("common/up", "../release")]:
        (tmp_path / link).symlink_to(target)
    assert placements(koordctl.json("simulate", "-f", tmp_path / "release")) == {"web": "a"}


@pytest.mark.parametrize("name, cause", [
    ("pod.yaml.gz", "packed"), ("pod.yaml.j2", "template"), ("deep/pod.tpl", "template"), ("main.jsonnet", "template"),
    ("deep/kustomization.yaml", "kubectl kustomize"), ("Chart.yaml", "helm template"),
])
def test_a_directory_with_a_manifest_that_cannot_be_read(koordctl, tmp_path, name, cause):
    write(tmp_path / "node.yaml", NODE)
    write(tmp_path / name, "x")
    message = koordctl("simulate", "-f", ".", exit_code=2, cwd=tmp_path).stderr
    assert name in message and cause in message


@pytest.mark.parametrize("name", ["README.md", "empty.yaml"])
def test_a_directory_with_nothing_to_read(koordctl, tmp_path, name):
    write(tmp_path / name, "")
    assert "holds no" in koordctl("simulate", "-f", "-", "-f", tmp_path, stdin=NODE, exit_code=2).stderr


@pytest.mark.parametrize("option, text", [
    ("--expect", "expect: [{maxNodes: 0}]\nexpect: []\n"),
    ("--config", yaml.safe_dump(DEFAULT_CONFIG) + "profiles: []\nprofiles: []\n"),
    ("-f", yaml.safe_dump(DEFAULT_CONFIG) + "profiles: []\nprofiles: []\n"),
])
def test_a_key_twice_in_a_configuration(koordctl, tmp_path, option, text):
    done = koordctl("simulate", "-f", "-", option, write(tmp_path / "given", text), stdin=NODE, exit_code=2)
    assert "key is repeated" in done.stderr


def test_a_key_twice_deep_in_a_manifest_counts_as_with_kubectl(koordctl):
    text = NODE + "---\n" + POD.replace("cpu: '1'", "cpu: '999'\n        cpu: '1'")
    result = koordctl.json("simulate", "-f", "-", stdin=text)
    assert placements(result) == {"web": "a"} and "cpu is repeated" in result["warnings"][0]


def dumped(obj):
    obj["metadata"]["uid"] = obj["metadata"]["name"]
    return obj


def snapshot(skipped):
    return {"apiVersion": "koordctl/v1", "kind": "List", "skipped": [skipped], "items": [dumped(node("a"))]}


PLAIN = workload("Deployment", "web", 1)
WITH_CLAIM = pod("web", volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}])
WITH_DEVICE = pod("web", resourceClaims=[{"name": "gpu", "resourceClaimName": "gpu"}])


@pytest.mark.parametrize("skipped, deciding, other, code", [
    ("pods", pod("web"), None, "skipped-pods"),
    ("resourcequotas", PLAIN, dumped(pod("web")), "skipped-admission"),
    ("runtimeclasses", pod("web", runtimeClassName="kata"), PLAIN, "skipped-admission"),
    ("deployments", PLAIN, pod("web"), "skipped-workloads"),
    ("services", PLAIN, pod("web"), "skipped-services"),
    ("storageclasses", WITH_CLAIM, PLAIN, "skipped-storage"),
    ("resourceslices", WITH_DEVICE, PLAIN, "skipped-devices"),
])
def test_a_skipped_kind_is_a_gap_where_it_decides(koordctl, skipped, deciding, other, code):
    done = koordctl("simulate", "-f", "-", stdin=text_of([snapshot(skipped), deciding]), exit_code=3)
    assert skipped in done.stderr and done.stderr.endswith(f"[{code}]\n")
    if other:
        assert list(placements(simulate(koordctl, [snapshot(skipped), other])).values()) == ["a"]


@pytest.mark.parametrize("skipped, supply", [
    ("pods", dumped(pod("old", nodeName="a"))),
    ("pods", page()),
    ("resourcequotas", manifest("v1", "ResourceQuota", "all", "default", spec={"hard": {"pods": "9"}})),
])
def test_another_input_supplies_a_skipped_kind(koordctl, skipped, supply):
    assert placements(simulate(koordctl, [supply, snapshot(skipped), pod("web")])) == {"web": "a"}


def test_an_old_version_of_the_device_api_is_a_gap_only_for_a_pod_with_claims(koordctl):
    cluster = [node("a"), manifest("resource.k8s.io/v1alpha3", "DeviceClass", "gpu")]
    assert placements(simulate(koordctl, [*cluster, pod("web")])) == {"web": "a"}
    done = koordctl("simulate", "-f", "-", stdin=text_of([*cluster, WITH_DEVICE]), exit_code=3)
    assert done.stderr.endswith("[old-device-api]\n")
