"""Runs kubectl and `koordctl simulate snapshot` against the same servers, and prints what each did as lines of JSON.

Usage: kubectl_judge.py KUBECTL KOORDCTL TOPIC COUNT, in empty network and mount namespaces and a scratch directory.
"""
import base64
import json
import random
import subprocess
import sys
from pathlib import Path

from loopback import Proxy, Server, nodes_page, status
from testbed.configs import NODE_IP, make_certificates

NODES = "/api/v1/nodes"
NAMES = ["api.cluster.test", "cluster.test", "API.Other.test"]
HERE = Path.cwd()


def isolate():
    assert not subprocess.check_output(["ip", "link", "show", "up"]), "this is not an empty network namespace"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["ip", "address", "add", f"{NODE_IP}/32", "dev", "lo"], check=True)
    Path("hosts").write_text(f"127.0.0.1 localhost\n{NODE_IP} {' '.join(NAMES)}\n")
    subprocess.run(["mount", "--bind", "hosts", "/etc/hosts"], check=True)


def run(client, cluster, user, environment):
    """Whether the client could list the nodes."""
    Path("config").write_text(json.dumps({
        "apiVersion": "v1", "kind": "Config", "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}],
        "clusters": [{"name": "c", "cluster": {"certificate-authority": "ca.crt"} | cluster}],
        "users": [{"name": "c", "user": user}]}))
    done = subprocess.run([*client, "--kubeconfig", HERE / "config"], env={"HOME": str(HERE)} | environment,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    return done.returncode == 0


def proxies(dice, client):
    scheme = dice.choice(["https", "https", "http"])
    with (Server(HERE if scheme == "https" else None, "0.0.0.0") as server, Proxy(server) as first,
          Proxy(server) as second):
        def proxy_url(schemes):
            login = dice.choice(["", "", "me:pw@", "me:p%40w@"])
            return f"{dice.choice(schemes)}{login}127.0.0.1:{dice.choice([first, second]).port}"

        def exemption():
            host = dice.choice([*NAMES, ".cluster.test", "*.cluster.test", "*cluster.test", "test", "luster.test",
                                "other.TEST", NODE_IP, "192.0.2.2", "192.0.2.0/24", "192.0.2.128/25", "0.0.0.0/0",
                                "::/0", f"::ffff:{NODE_IP}", f"[::ffff:{NODE_IP}]", ".2.1", "*", ""])
            return dice.choice(["", " "]) + host + dice.choice(["", "", "", f":{server.port}", ":1"])

        host = dice.choice([*NAMES, NODE_IP, NODE_IP, "localhost", "127.0.0.1"])
        cluster = {"server": f"{scheme}://{host}:{server.port}", "tls-server-name": "node1"}
        if dice.random() < 0.15:
            cluster["proxy-url"] = proxy_url(["http://", "socks5://"])
        environment = {}
        for name in ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"):
            if dice.random() < 0.6:
                environment[name] = proxy_url(["http://", "socks5://", ""]) if dice.random() < 0.9 else ""
        for name in ("NO_PROXY", "no_proxy"):
            if dice.random() < 0.6:
                environment[name] = ",".join(exemption() for _ in range(dice.randrange(4)))
        succeeded = run(client, cluster, {"token": "t"}, environment)
        routes = [sorted({(protocol, host.lower(), login) for protocol, host, login in proxy.requests})
                  for proxy in (first, second)]
        return [cluster, environment], [succeeded, routes]


def faults(dice, client):
    def fault():
        roll = dice.random()
        if roll < 0.12:
            return dice.choice(["close", "reset", "cut"])
        if roll < 0.2:
            return (dice.choice([301, 302, 307, 308]), "", ("Location", NODES))
        code = dice.choice([429, 500, 502, 503, 504] * 6 + [400, 403, 408, 409])
        wait = dice.choice(["0"] * 24 + ["1", "-1", "soon", "0.0", None])
        return (code, status("no"), *([("Retry-After", wait)] if wait else []))

    with Server(HERE) as server:
        # On a connection that was used before, each client's HTTP library has retries of its own.
        server.headers = [("Connection", "close")]
        count = dice.choice([1, 1, 2, 3, 4, 10, 11])
        script = [fault() if count < 10 or dice.random() < 0.1 else (503, "", ("Retry-After", "0"))
                  for _ in range(count)]
        server.replies[NODES] = [nodes_page("a", following="more"), *script, nodes_page("b")]
        succeeded = run(client, {"server": server.url}, {"token": "t"}, {})
        return script, [succeeded, len(server.requests_for(NODES))]


def users(dice, client):
    Path("token").write_text("from-file\n")
    Path("empty").write_text("")
    version = "client.authentication.k8s.io/v1beta1"
    issued = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": {"token": "issued"}})
    id_token = "e30." + base64.urlsafe_b64encode(b'{"exp": 99999999999}').decode().rstrip("=") + ".e30"
    choices = [
        [{"token": "inline"}, {"token": ""}],
        [{"tokenFile": "token"}, {"tokenFile": "absent"}, {"tokenFile": "empty"}],
        [{"username": "", "password": ""}, {"username": "ci", "password": "pw"}],
        [{"client-certificate": "admin.crt", "client-key": "admin.key"}, {"client-key": "admin.key"},
         {"client-certificate": "admin.crt"}],
        [{"exec": {"apiVersion": version, "command": "/bin/echo", "args": [issued]}}],
        [{"auth-provider": {"name": "oidc", "config": {"id-token": id_token, "client-id": "c",
                                                       "idp-issuer-url": "https://127.0.0.1:1"}}}],
        [{"as": "other", "as-groups": ["a", "b"]}],
    ]
    user = {}
    # With no credential, kubectl asks for a password.
    while not any(user.get(key) for key in ("token", "tokenFile", "username", "client-certificate", "exec",
                                            "auth-provider")):
        user = {key: value for choice in choices if dice.random() < 0.3 for key, value in dice.choice(choice).items()}
    with Server(HERE) as server:
        succeeded = run(client, {"server": server.url}, user, {})
        return user, [succeeded, [(request.headers["Authorization"], request.subject,
                                   request.headers.get_all("Impersonate-Group"))
                                  for request in server.requests_for(NODES)]]


def main(kubectl, koordctl, topic, count):
    isolate()
    make_certificates(HERE)
    trial = {"proxies": proxies, "faults": faults, "users": users}[topic]
    for seed in range(int(count)):
        setting, theirs = trial(random.Random(seed), [kubectl, "get", "nodes", "-o", "name"])
        _, ours = trial(random.Random(seed), [koordctl, "simulate", "snapshot"])
        print(json.dumps({"seed": seed, "setting": setting, "kubectl": theirs, "koordctl": ours}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
