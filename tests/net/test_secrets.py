"""A marker goes wherever a secret can be, and comes out in no output or message. Each case has its own seed."""
import base64
import json
import random
import string

import pytest
import yaml

from net.loopback import Proxy, Server, status
from net.objects import CLUSTER, pod

NODES = "/api/v1/nodes"
EXEC_VERSION = "client.authentication.k8s.io/v1"
SEEDS = range(3)


@pytest.fixture
def dice(request):
    return random.Random(request.node.name)


@pytest.fixture
def marker(dice):
    return "s" + "".join(dice.choices(string.ascii_lowercase + string.digits, k=23))


@pytest.fixture
def password(dice, marker):
    """As people write one into a URL: with a letter that should have been escaped."""
    return lambda: marker + dice.choice(["", "", "@", "/", "?", "#", ":", "%", "%zz", " ", "[", "?@", "/@"]) + marker


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def assert_hidden(marker, done):
    """A message may cut a value short, or hold it in base64, where its letters depend on what comes before it."""
    forms = [marker[:8], marker[-8:], *(encoded(" " * shift + marker)[4:16] for shift in range(3))]
    shown = done.stdout + done.stderr
    assert [form for form in forms if form in shown] == [], f"{done.args}\n{shown}"


def hostile_replies(marker):
    """What a server, or something in front of it, may answer."""
    def echo(request):
        return f"{request.headers}{request.query}{request.body.decode()}{marker}"

    return [
        lambda request: (401, echo(request)),
        lambda request: (403, {"message": echo(request)}),
        lambda request: (502, f"<html>{echo(request)}</html>"),
        echo,
        (500, {"kind": "Status", "details": {"name": marker}, "reason": marker}),
        (302, "", ("Location", f"ftp://me:{marker}@127.0.0.1:1/?code={marker}")),
        (None, f"{marker}\r\n\r\n".encode()),
        (None, f"HTTP/1.1 500 {marker}\r\nContent-Length: 0\r\n\r\n".encode()),
        (None, f"HTTP/1.1 200 OK\r\nContent-Length: {marker}\r\n\r\n".encode()),
        (None, f"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n{marker}\r\n".encode()),
        (200, marker, ("Content-Encoding", marker)),
        f'{{"kind": "NodeList", "items": [{{"token": "{marker}',
        f'{{"kind": "NodeList", "items": [{{"token": {marker}}}]}}',
        {"kind": marker},
        {"kind": [marker], "Error": [marker]},
        {"kind": "NodeList", "metadata": marker, "Nodes": marker},
        {"kind": "NodeList", "items": [marker], "NodeNames": marker},
        {"kind": "APIGroupList", "groups": marker, "FailedNodes": {"idle": [marker]}},
        [{"Host": "busy", "Score": marker}],
    ]


def exec_user(script, marker, **fields):
    return {"exec": {"apiVersion": EXEC_VERSION, "command": "sh", "args": ["-c", script, marker],
                     "env": [{"name": "SECRET", "value": marker}], "provideClusterInfo": True} | fields}


def credential(**status_fields):
    return json.dumps({"apiVersion": EXEC_VERSION, "kind": "ExecCredential", "status": status_fields})


def working_users(marker, directory):
    (directory / "token").write_text(marker)
    return [{"token": marker}, {"tokenFile": "token"}, {"username": "ci", "password": marker},
            {"auth-provider": {"name": "oidc", "config": {"id-token": marker, "refresh-token": marker}}},
            exec_user(f"echo '{credential(token=marker)}'", marker)]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_server_that_fails_or_repeats_what_it_got(snapshot, server, write_config, dice, marker, tmp_path, seed):
    def repeat_token(request):
        return 403, status(f"{request.headers['Authorization']} is not known")

    for reply in [*hostile_replies(marker), repeat_token]:
        path = dice.choice(["/apis", NODES])
        server.replies, server.requests = {path: [reply] * 2}, []
        config = write_config(dice.choice(working_users(marker, tmp_path)), {"server": f"{server.url}/?key={marker}"})
        assert_hidden(marker, snapshot("--kubeconfig", config, exit_code=3))
        assert server.requests[0].headers["Authorization"].split()[1] in (marker, encoded(f"ci:{marker}"))


def test_a_page_token_and_the_target_of_a_redirect(snapshot, server, write_config, marker, closed_port):
    first = {"kind": "NodeList", "metadata": {"continue": marker}}
    for reply in ((410, ""), first, (307, "", ("Location", f"https://me:{marker}@127.0.0.1:{closed_port}/{marker}"))):
        server.replies[NODES] = [first, reply]
        assert_hidden(marker, snapshot("--kubeconfig", write_config(), exit_code=3))


def test_a_secret_in_the_wrong_field_of_a_kubeconfig(snapshot, write_config, certificates, marker):
    pem = f"-----BEGIN PRIVATE KEY-----\n{marker}\n-----END PRIVATE KEY-----\n"
    certificate = {"client-certificate": str(certificates / "admin.crt")}
    users = [{"tokenFile": marker}, {"token": f"{marker}\n{marker}"}, {"token": marker, "password": marker},
             {"auth-provider": {"name": marker}}, {"auth-provider": marker}, {"exec": marker}, marker,
             *({key: wrong} for key in ("token", "password", "tokenFile") for wrong in ([marker], {marker: marker})),
             *(certificate | {key: value} for key in ("client-key", "client-key-data")
               for value in (marker, pem, encoded(marker), encoded(pem)))]
    for user in users:
        assert_hidden(marker, snapshot("--kubeconfig", write_config(user), exit_code=(2, 3)))
    assert_hidden(marker, snapshot(env={"KUBECONFIG": write_config({"token": marker}).read_text()}, exit_code=2))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_kubeconfig_that_is_damaged(snapshot, write_config, dice, marker, tmp_path, seed):
    for _ in range(25):
        config = write_config(dice.choice(working_users(marker, tmp_path)[:4]) | {"password-note": marker})
        text = dice.choice([json.dumps, yaml.safe_dump])(json.loads(config.read_text()))
        start = dice.choice([at for at in range(len(text)) if text.startswith(marker, at)])
        at = start + dice.choice([0, 0, 12, len(marker)])
        damage = dice.choice(["*", "!", "!!", "&", '"', "\\", "\n", "\t", "{", "[", ": ", "%", "@", "\0", "|"])
        config.write_text(dice.choice([text[:at], text[start:], marker, *[text[:at] + damage + text[at:]] * 5]))
        assert_hidden(marker, snapshot("--kubeconfig", config, exit_code=(0, 2, 3)))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_urls_of_a_server_and_a_proxy(snapshot, server, write_config, dice, marker, password, closed_port, seed):
    with Proxy(server) as refusing:
        refusing.refusal = f"HTTP/1.1 407 {marker}\r\nContent-Length: {len(marker)}\r\n\r\n{marker}".encode()
        for _ in range(12):
            login = dice.choice([f"me:{password()}", f"{marker}", f"{marker}:x"])
            port = dice.choice([closed_port, refusing.port])
            scheme = dice.choice(["http://", "htp://", "http:/", "", "socks5://" if port == closed_port else "http://"])
            url = f"{scheme}{login}@127.0.0.1:{port}{dice.choice(['', f'/?key={marker}', f'#{marker}'])}"
            # libcurl takes a name under .localhost for the loopback.
            named = write_config(cluster={"server": f"https://api.localhost:{closed_port}"}, name="named")
            for done in (snapshot("--kubeconfig", write_config(cluster={"proxy-url": url}), exit_code=(2, 3)),
                         snapshot("--kubeconfig", write_config(cluster={"server": url}), exit_code=2),
                         snapshot("--kubeconfig", named, env={"HTTPS_PROXY": url}, exit_code=(2, 3))):
                assert_hidden(marker, done)


def test_a_credential_plugin(snapshot, write_config, marker):
    outputs = [marker, credential(token=marker)[:-4], credential(token=[marker]), credential(clientKeyData=marker),
               credential(token=marker, expirationTimestamp=marker), credential(token=f"{marker}\r{marker}"),
               credential(clientCertificateData=marker, clientKeyData=marker)]
    users = [*(exec_user(f"printf %s '{output}'", marker) for output in outputs),
             *(exec_user(script, marker) for script in ("echo $0; exit 1", "echo $0; kill $$", "exec yes $0")),
             *(exec_user("", marker, **fields) for fields in (
                 {"command": "./absent"}, {"command": f"login --token {marker}"}, {"command": f"KEY={marker} login"},
                 {"command": ["login", marker]}, {"args": marker}, {"args": [{"--token": marker}]}, {"env": [marker]},
                 {"env": {"KEY": marker}}, {"env": [{"value": marker}]}, {"interactiveMode": "Always"}))]
    for user in users:
        assert_hidden(marker, snapshot("--kubeconfig", write_config(user), exit_code=(2, 3)))


def objects_with(marker):
    """For each resource, an object with the marker wherever the API lets free text stand."""
    annotations = {key: marker for key in ("kubectl.kubernetes.io/last-applied-configuration", "example.com/token",
                                           "notkoordinator.sh/token", "kubernetes.io/change-cause")}
    metadata = {"name": "a", "annotations": annotations, "managedFields": [{"manager": marker}]}
    handler = {"exec": {"command": [marker]}, "httpGet": {"path": marker, "httpHeaders": [{"value": marker}]}}
    container = {"name": "main", "image": "app", "command": [marker], "args": [marker], "workingDir": marker,
                 "env": [{"name": "KEY", "value": marker}], "envFrom": [{"secretRef": {"name": marker}}],
                 "livenessProbe": handler, "readinessProbe": handler, "lifecycle": {"postStart": handler}}
    disks = {"csi": {"driver": "d", "volumeAttributes": {"key": marker}}, "flexVolume": {"options": {"key": marker}},
             "gitRepo": {"repository": marker}, "rbd": {"image": "i", "keyring": marker, "user": marker},
             "iscsi": {"iqn": "q", "secretRef": {"name": marker}}, "azureFile": {"secretName": marker}}
    claim = {"metadata": metadata, "spec": {"dataSource": {"name": marker}}}
    template = {"metadata": metadata, "spec": {
        "containers": [container], "initContainers": [container], "ephemeralContainers": [container],
        "imagePullSecrets": [{"name": marker}],
        "volumes": [{"name": "v", "ephemeral": {"volumeClaimTemplate": claim}} | disks]}}
    conditions = [{"type": "Ready", "status": "False", "message": marker}]
    state = {"terminated": {"message": marker}}
    failure = {"message": marker, "conditions": conditions,
               "containerStatuses": [{"name": "main", "state": state, "lastState": state}]}
    workload = {"spec": {"template": template, "volumeClaimTemplates": [claim]}, "status": failure}
    config = [{"opaque": {"parameters": {"key": marker}}}]
    devices = {"devices": {"config": config}}
    bodies = {
        "v1": {"pods": template | {"status": failure}, "nodes": {"status": failure}, "services": {"status": failure},
               "replicationcontrollers": workload, "persistentvolumeclaims": claim | {"status": failure},
               "persistentvolumes": {"spec": disks | {"mountOptions": [marker]}, "status": failure},
               "namespaces": {"status": failure}, "limitranges": {}, "resourcequotas": {}},
        "apps/v1": dict.fromkeys(["deployments", "replicasets", "statefulsets", "daemonsets"], workload) | {
            "controllerrevisions": {"data": workload | {"key": marker}}},
        "batch/v1": {"jobs": workload, "cronjobs": {"spec": {"jobTemplate": {"metadata": metadata} | workload}}},
        "policy/v1": {"poddisruptionbudgets": {"status": failure}},
        "scheduling.k8s.io/v1": {"priorityclasses": {"description": marker}},
        "storage.k8s.io/v1": {
            "storageclasses": {"parameters": {"key": marker}, "mountOptions": [marker]},
            "volumeattachments": {"spec": {"source": {"inlineVolumeSpec": disks}},
                                  "status": {"attachmentMetadata": {"key": marker}}}},
        "resource.k8s.io/v1": {
            "resourceclaims": {"spec": devices, "status": {"allocation": devices, "devices": [{"data": marker}]}},
            "resourceclaimtemplates": {"spec": {"metadata": metadata, "spec": devices}},
            "deviceclasses": {"spec": {"config": config}}},
        "scheduling.koordinator.sh/v1alpha1": {"reservations": workload, "devices": {}},
    }
    return {version: {resource: {"metadata": metadata} | body for resource, body in resources.items()}
            for version, resources in bodies.items()}


def test_the_objects_of_a_server(snapshot, server, write_config, marker):
    served, groups = objects_with(marker), []
    for version, resources in served.items():
        group, _, number = version.rpartition("/")
        groups += [{"name": group, "versions": [{"version": number}]}] if group else []
        for resource, item in resources.items():
            server.replies[f"/{'apis' if group else 'api'}/{version}/{resource}"] = [{"kind": "List", "items": [item]}]
    server.replies["/apis"] = [{"kind": "APIGroupList", "groups": groups}]
    done = snapshot("--kubeconfig", write_config(), "--keep-annotation", "kubectl")
    assert len(json.loads(done.stdout)["items"]) == sum(map(len, served.values()))
    assert_hidden(marker, done)
    assert not any("secrets" in request.path or "configmaps" in request.path for request in server.requests)


FORMS = [["-o", form, *explain] for form in ("text", "json", "yaml", "markdown", "html", "junit", "annotations")
         for explain in ([], ["--explain", "all"])]


def with_secrets(marker):
    nodes = json.loads(json.dumps(CLUSTER))
    nodes[1]["metadata"]["annotations"] = {"example.com/token": marker}
    return [*nodes, pod("new", container={"env": [{"name": "KEY", "value": marker}], "args": [marker]})]


@pytest.mark.parametrize("form", FORMS, ids=" ".join)
def test_an_extender_that_works_and_repeats_what_it_got(simulate, marker, form):
    def answer(request):
        asked = json.loads(request.body)
        if "prioritize" in str(request.query) + request.path:
            return [{"Host": "busy", "Score": 10, "Pod": asked["Pod"]}]
        return asked | {"Debug": str(request.headers)}

    with Server() as extender:
        extender.usual = answer
        url = extender.url.replace("//", f"//me:{marker}@")
        verbs = {"filterVerb": f"filter?key={marker}", "prioritizeVerb": "prioritize", "weight": 1}
        extenders = [{"urlPrefix": url, "bindVerb": "bind"} | verbs,
                     {"urlPrefix": f"{extender.url}?key={marker}"} | verbs]
        assert_hidden(marker, simulate(with_secrets(marker), extenders, *form))
    assert len(extender.requests) >= 4 and all(marker.encode() in request.body for request in extender.requests)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_extender_that_fails(simulate, dice, marker, seed):
    with Server() as extender:
        for extender.usual in [*hostile_replies(marker), {"NodeNames": ["other"]}, {"FailedNodes": {"idle": "no"}}]:
            config = dice.choice([{"filterVerb": "filter"}, {"filterVerb": "filter", "ignorable": True},
                                  {"prioritizeVerb": f"prioritize?key={marker}", "weight": 1}])
            url = extender.url.replace("//", f"//me:{marker}@") + dice.choice(["", f"/?key={marker}"])
            accepted = dice.choice([[], ["--assume", "extender-failed"]])
            extender.requests.clear()
            done = simulate(with_secrets(marker), [{"urlPrefix": url, "nodeCacheCapable": True} | config],
                            *dice.choice(FORMS), *accepted, exit_code=(0, 1, 3))
            assert_hidden(marker, done)
            assert extender.requests


@pytest.mark.parametrize("seed", SEEDS)
def test_the_configuration_of_an_extender(simulate, koordctl, dice, marker, password, closed_port, tmp_path, seed):
    for _ in range(15):
        url = f"{dice.choice(['http://', 'https://', 'htp://', ''])}me:{password()}@127.0.0.1:{closed_port}"
        tls = dice.choice([{}, {}, {"keyFile": marker}, {"keyData": marker + "!"}, {"keyData": [marker]},
                           {"certData": encoded(marker), "keyData": encoded(marker)}])
        extenders = [{"urlPrefix": url, "filterVerb": f"filter?key={marker}", "tlsConfig": tls}]
        for allow in (True, False):
            assert_hidden(marker, simulate(with_secrets(marker), extenders, allow=allow, exit_code=(2, 3)))
        for form in ("text", "json"):
            assert_hidden(marker, koordctl("simulate", "config", tmp_path / "scheduler.json", "-o", form,
                                           exit_code=(0, 2)))
