"""A marker is planted in every place that can hold a secret. It must reach no output, file, request or message.

Each test also demands the finding that lies next to the secret, so that it cannot pass by having looked at nothing.
"""
import base64
import json
import os
import random
import socket
import string
import sys

import pytest

from health.node_tree import UPTIME
from testbed import wait_for

SEED = 11
MARKER = "".join(random.Random(SEED).choices(string.ascii_letters, k=20))
FORMS = ["text", "json", "nagios", "npd", "prometheus"]


def assert_clean(*texts):
    """Half of the marker is a leak too, as a message may be cut short."""
    for text in map(str, texts):
        assert MARKER[:10] not in text and MARKER[10:] not in text, text


def secret_pod():
    container = {"name": "c", "image": "i", "command": ["run", MARKER], "args": [f"--password={MARKER}"],
                 "env": [{"name": "TOKEN", "value": MARKER}], "resources": {"requests": {"cpu": "4", "memory": "512m"}},
                 "livenessProbe": {"httpGet": {"port": 80, "httpHeaders": [{"name": "Cookie", "value": MARKER}]}}}
    applied = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps({"spec": {"containers": [container]}})}
    return {"apiVersion": "v1", "kind": "Pod", "spec": {"nodeName": "n1", "containers": [container]},
            "metadata": {"name": "web", "namespace": "shop", "uid": "u", "annotations": applied},
            "status": {"phase": "Running", "message": MARKER}}


@pytest.fixture
def planted(tree, api_server, tmp_path):
    """A sick node with the marker beside each finding. Gives the options that check it and publish the verdict."""
    tree.set_free_memory(1)
    tree.add_process(70, "database", state="D", pages=10 ** 6, threads=1)
    tree.add_process(71, "worker", state="Z", parent=70)
    for pid in (70, 71):
        tree.write(f"proc/{pid}/cmdline", f"database\0--password={MARKER}\0")
        tree.write(f"proc/{pid}/environ", f"TOKEN={MARKER}\0")
    tree.write("proc/1/mountinfo", "".join([
        f"20 1 0:50 / /share rw - cifs //user:{MARKER}@server/share ro,password={MARKER}\n",
        f"21 1 0:51 / /dav rw - fuse https://server/dav?token={MARKER} ro\n"]))
    tree.write("dev/kmsg", f"5,1,{UPTIME}000000,-;Kernel command line: ro token={MARKER}\n"
                           f"3,2,{UPTIME}000000,-;kernel BUG at mm/slub.c:408!\n")
    api_server.pods = [secret_pod()]
    api_server.script["/healthz"] = lambda request: (500, {})
    api_server.write_kubeconfig({"token": MARKER})
    commands = {
        "fails": ["sh", "-c", 'echo "$1 $TOKEN" >&2; exit 2', "sh", MARKER],
        "odd-exit": ["sh", "-c", "exit 77", MARKER], "dies": ["sh", "-c", "kill -9 $$", MARKER],
        "hangs": ["sh", "-c", "sleep 60", MARKER], "absent": ["/no/such/program", MARKER],
        "whole-line": [f"check_db --password {MARKER}"], "variable": [f"TOKEN={MARKER}", "check_db"]}
    config = tree.configure({
        "dProcessNum": {"critical": 0}, "zProcessNum": {"critical": 0}, "cpuRequest": {"critical": 95},
        "kubelet": {"url": f"{api_server.url}/healthz?token={MARKER}#{MARKER}"},
        "commands": {name: {"command": words, "timeout": "300ms" if name == "hangs" else "60s"}
                     for name, words in commands.items()}})
    return ["--config", config, *api_server.options(), "--publish", "--taint", "--unhealthy-after", "1",
            "--state", tree.state]


FINDINGS = ["database (pid 70)", "shop/web", "//server/share", "https://server/dav", "slub.c", "answers 500",
            "exited with 77", "signal 9", "was killed", "cannot run /no/such/program"]


def sent_to(api_server):
    return json.dumps([request.body for request in api_server.requests])


def test_a_sweep_of_a_sick_node(koordctl, health, planted, tree, api_server, tmp_path):
    environment = os.environ | {"TOKEN": MARKER}
    for form in FORMS:
        done = health(*planted, "-o", form, env=environment, exit_code=(1, 2))
        filed = health(*planted, "-o", form, "--output-file", tmp_path / "report", env=environment, exit_code=(1, 2))
        assert_clean(done.stdout, done.stderr, filed.stdout, filed.stderr, (tmp_path / "report").read_text())
    state = tree.state.read_text()
    assert [finding for finding in FINDINGS if finding not in state] == []
    assert api_server.condition()["reason"] == "HealthCritical"
    assert_clean(state, sent_to(api_server))

    api_server.node["metadata"]["annotations"] = {"bootstrap-token": MARKER}
    api_server.script["/api/v1/nodes"] = lambda request: {"kind": "NodeList", "items": [api_server.node]}
    for form in ("text", "json"):
        listed = koordctl("health", "list", "--config", tree.config, "-o", form)
        fleet = koordctl("health", "fleet", "--kubeconfig", api_server.kubeconfig, "-o", form, exit_code=1)
        assert "whole-line" in listed.stdout and "freeMemory" in fleet.stdout
        assert_clean(listed.stdout, listed.stderr, fleet.stdout, fleet.stderr)


def test_the_device_plugin_on_a_sick_node(start, planted, tree, api_server):
    plugin = start(*planted)
    wait_for("the taint", lambda: api_server.node["spec"].get("taints"))
    pages = [plugin.get(path)[1] for path in ("/metrics", "/healthz", "/readyz")]
    tree.configure(f'commands: {{db: {{command: [check, "--password={MARKER}]}}}}')
    plugin.wait_for_log("keeping the old config")
    plugin.stop()
    assert [finding for finding in FINDINGS if finding not in plugin.log()] == []
    assert_clean(plugin.log(), *pages, tree.state.read_text(), sent_to(api_server))


def test_a_real_process(jail, koordctl):
    code = ("import os, resource, time\nresource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))\n"
            "for n in range(3, 95): os.dup2(1, n)\nos.fork() and time.sleep(600)")
    jail.spawn("env", f"TOKEN={MARKER}", sys.executable, "-c", code, MARKER)
    config = json.dumps({"freeMemory": {"critical": 100}, "processNum": {"critical": 0},
                         "zProcessNum": {"critical": 0}})

    def sweep():
        done = jail.run(koordctl.path, "health", "--config", "-", "--sample", "1ms", "--timeout", "60s",
                        "--state", "/run/state", "-o", "json", stdin=config, check=False)
        return "of its 100 descriptors" in done.stdout and "1 zombie" in done.stdout and done

    done = wait_for("the findings", sweep)
    assert_clean(done.stdout, done.stderr, jail.path("/run/state").read_text())


@pytest.mark.parametrize("source", ["file", "kubelet"])
def test_pods_from_other_sources(health, api_server, tmp_path, source):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"key": MARKER}}
    api_server.pods = [secret_pod()]
    (tmp_path / "dump").write_text(json.dumps({"kind": "List", "items": [api_server.node, secret_pod(), secret]}))
    kubelet = ["--kubelet-url", api_server.url] if source == "kubelet" else []
    done = health("--only", "cpuRequest", "-f", tmp_path / "dump", *kubelet)
    assert "shop/web" in done.stdout
    assert_clean(done.stdout, done.stderr)


def spoilt_copies(text, count):
    """Each is cut short, or has a stray character, at a random place near the marker."""
    choose = random.Random(SEED)
    starts = [at for at in range(len(text)) if text.startswith(MARKER, at)]
    for _ in range(count):
        start = choose.choice(starts)
        at = choose.choice([start - choose.randrange(4), start + len(MARKER) + choose.randrange(4)])
        yield text[:at] + choose.choice(["", *(stray + text[at:] for stray in "\"'\n\t{[]:,\\\x01")])


CONFIG = {"commands": {"db": {"command": ["true", f"--password={MARKER}"]}}, "kernelLog": {"ignore": [MARKER]}}
BAD_CONFIGS = [
    MARKER, f"load5: {MARKER}", f"load5: {{warning: {MARKER}}}", f"load5: {{enabled: {MARKER}}}",
    f"apiVersion: {MARKER}", f"kernelLog: {{lookback: {MARKER}}}", f"kernelLog: {{ignore: {{a: {MARKER}}}}}",
    f"kubelet: {{url: 'http://user:{MARKER}@127.0.0.1/'}}", f"kubelet: {{url: 'htp://127.0.0.1/?t={MARKER}'}}",
    f"commands: {{db: check_db -p {MARKER}}}", f"commands: {{db: {{command: check_db -p {MARKER}}}}}",
    f"commands:\n  db:\n    command:\n    - check_db\n    - Authorization: {MARKER}\n",
    f"commands: {{db: {{command: [check_db, *{MARKER}]}}}}"]


@pytest.mark.parametrize("text", BAD_CONFIGS, ids=lambda text: text.replace(MARKER, "X"))
def test_a_bad_config(koordctl, tree, text):
    for command in (["health", "list"], ["health", *tree.options(), "--only", "load5", "-o", "nagios"]):
        done = koordctl(*command, "--config", tree.configure(text), exit_code=(2, 3))
        assert "config.json" in done.stderr
        assert_clean(done.stdout, done.stderr)


@pytest.mark.parametrize("kind", ["json config", "yaml config", "pods", "state", "kubeconfig"])
def test_a_spoilt_file(health, api_server, tmp_path, kind):
    api_server.write_kubeconfig({"token": MARKER})
    option, text = {
        "json config": ("--config", json.dumps(CONFIG)),
        "yaml config": ("--config", f'commands:\n  db:\n    command:\n    - "true"\n    - --password={MARKER}\n'),
        "pods": ("-f", json.dumps({"kind": "List", "items": [api_server.node, secret_pod()]})),
        "state": ("--state", f'{{"apiVersion":"koordctl/v1","kind":"HealthState","bootID":"first-boot",'
                             f'"trends":{{"load5":{{"message":"{MARKER}"}}}}}}'),
        "kubeconfig": ("--kubeconfig", api_server.kubeconfig.read_text())}[kind]
    complaints = 0
    for spoilt in spoilt_copies(text, 40):
        (tmp_path / "input").write_text(spoilt)
        done = health("--only", "load5", option, tmp_path / "input", "-o", "nagios", exit_code=None)
        complaints += "input" in done.stderr
        assert_clean(done.stdout, done.stderr)
    assert complaints >= 5


@pytest.mark.needs("curl")
@pytest.mark.parametrize("where", ["server", "query", "kubelet", "bad kubelet", "key", "exec"])
def test_credentials_that_fail(koordctl, health, tree, api_server, where):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        encoded = base64.b64encode(MARKER.encode()).decode()
        plugin = {"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never", "command": "sh",
                  "args": ["-c", 'echo "$1 $TOKEN"', "sh", MARKER], "env": [{"name": "TOKEN", "value": MARKER}]}
        user = {"key": {"client-certificate-data": encoded, "client-key-data": MARKER + "!"}, "exec": {"exec": plugin}}
        url = {"server": f"https://user:{MARKER}@{address}", "query": f"https://{address}/?token={MARKER}"}
        api_server.write_kubeconfig(user.get(where), url.get(where, f"https://{address}"))
        kubelet = {"kubelet": f"http://user:{MARKER}@{address}", "bad kubelet": f"htp://user:{MARKER}@{address}"}
        source = ["--kubelet-url", kubelet[where]] if where in kubelet else [*api_server.options(), "--publish"]
        runs = [health("--only", "podNum", *source, "--kube-timeout", "1s", "--state", tree.state, exit_code=(2, 3)),
                koordctl("health", "fleet", "--kubeconfig", api_server.kubeconfig, "--kube-timeout", "1s",
                         exit_code=(2, 3))]
    assert_clean(*(done.stdout + done.stderr for done in runs), tree.state.exists() and tree.state.read_text())
