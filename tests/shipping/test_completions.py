"""Tab is pressed in the real shells."""
import os
import pty
import select
import subprocess

import pytest

SHELLS = {
    "bash": (["bash", "--norc", "-i"], "source {}/koordctl.bash"),
    "zsh": (["zsh", "-f", "-i"], "fpath=({} $fpath); autoload compinit; compinit -u -D; bindkey -e"),
}


def line_after_tab(shell, typed, koordctl, directory):
    command, setup = SHELLS[shell]
    ours, theirs = pty.openpty()
    environment = {"PATH": f"{koordctl.path.parent}:{os.environ['PATH']}", "TERM": "vt100", "HOME": str(directory)}
    with subprocess.Popen(["setsid", "--ctty", *command], stdin=theirs, stdout=theirs, stderr=theirs, cwd=directory,
                          env=environment) as process:
        def type_until(keys, answer):
            os.write(ours, keys.encode())
            screen = b""
            while answer not in screen:
                assert select.select([ours], [], [], 60)[0], screen
                screen += os.read(ours, 4096)

        try:
            type_until(setup.format(koordctl.project / "packaging/completions") + "; PS1=ready$((1 + 1))\n", b"ready2")
            # Ctrl-A goes to the start of the line, so that it is printed and not run.
            type_until(f"{typed}\t\x01echo >.line \x05; echo done$((1 + 1))\n", b"done2")
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    return (directory / ".line").read_text().strip()


@pytest.mark.parametrize("shell", ["bash", pytest.param("zsh", marks=pytest.mark.needs("zsh"))])
@pytest.mark.parametrize("typed, added", [
    ("koordctl dev", "ice-plugin"),
    ("koordctl simulate snap", "shot"),
    ("koordctl simulate snapshot --skip nodes --kube-ins", "ecure-skip-tls-verify"),
    ("koordctl simulate snapshot --kubeconfig clu", "ster.yaml"),
    ("koordctl simulate snapshot --kubeconfig=clu", "ster.yaml"),
    ("koordctl simulate snapshot --chunk-size clu", ""),
    ("koordctl health -o prom", "etheus"),
])
def test_completion(koordctl, tmp_path, shell, typed, added):
    (tmp_path / "cluster.yaml").touch()
    assert line_after_tab(shell, typed, koordctl, tmp_path) == typed + added
