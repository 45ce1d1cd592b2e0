"""Admission policies, and others' edits of a template, come out as with the real API server. See docs/oracle.md."""
import json

from oracle.test_api_server import NODE, digests_of, recorded, text_of


def denials_in(result):
    messages = {pod["name"]: pod.get("message", "") for pod in result["pods"] if pod["workload"].startswith("Pod ")}
    messages |= {entry["object"].rpartition("/")[2]: entry["message"] for entry in result.get("refused", [])}
    return {name: message for name, message in messages.items() if message.startswith("ValidatingAdmissionPolicy")}


def without_the_error(denial):
    """cel-go's words for an error are its own."""
    if denial and "resulted in error" in denial:
        return denial.partition("denied request")[0] + "error"
    return denial


def test_policies_deny_with_the_servers_message(koordctl):
    wrong = []
    for case in recorded("policies"):
        done = koordctl("simulate", "-f", "-", "-o", "json", stdin=text_of([NODE] + case["dump"] + case["manifests"]),
                        exit_code=None)
        denials = denials_in(json.loads(done.stdout)) if done.returncode < 2 else {}
        for obj, real in zip(case["manifests"], case["denials"]):
            ours = denials.get(obj["metadata"]["name"]) if done.returncode < 2 else done.stderr
            if without_the_error(ours) != without_the_error(real):
                wrong.append((obj["metadata"], real, ours))
    assert wrong == []


def test_apply_keeps_what_others_added_to_a_template(koordctl, tmp_path):
    def digests(objects):
        state = tmp_path / "state.json"
        koordctl("simulate", "-f", "-", "--write-state", state, stdin=text_of([NODE] + objects))
        return digests_of([obj for obj in json.loads(state.read_text())["items"] if obj["kind"] == "Deployment"])

    cases = recorded("edits")
    real, manifests = digests([case["result"] for case in cases]), [case["manifest"] for case in cases]
    assert digests(manifests) != real
    assert digests([case["live"] for case in cases] + manifests) == real
