"""Admission policies, and others' edits of a template, come out as with the real API server. See docs/dev/oracle.md."""
import json

from manifests import key_of
from oracle.test_api_server import NODE, digests_of, recorded, text_of


def denials_in(result):
    """By namespace/name."""
    messages = {pod["workload"]: pod.get("message", "") for pod in result["pods"] if pod["workload"].startswith("Pod ")}
    messages |= {entry["object"]: entry["message"] for entry in result["refused"]}
    return {title.split()[1]: text for title, text in messages.items() if text.startswith("ValidatingAdmissionPolicy")}


def without_the_error(denial):
    """cel-go's words for an error are its own."""
    if denial and "resulted in error" in denial:
        return denial.partition("denied request")[0] + "error"
    return denial


def test_policies_deny_with_the_servers_message(koordctl):
    """Each policy is bound to a namespace of its own, so all cases are one input."""
    cases = recorded("policies")
    objects = [NODE] + [obj for case in cases for obj in case["dump"] + case["manifests"]]
    ours = denials_in(koordctl.json("simulate", "-f", "-", stdin=text_of(objects), exit_code=1))
    real = {key_of(obj["metadata"]): denial
            for case in cases for obj, denial in zip(case["manifests"], case["denials"])}
    assert {key: without_the_error(ours.get(key)) for key in real} == {
        key: without_the_error(denial) for key, denial in real.items()}


def test_apply_keeps_what_others_added_to_a_template(koordctl, tmp_path):
    def digests(objects):
        state = tmp_path / "state.json"
        koordctl("simulate", "-f", "-", "--write-state", state, stdin=text_of([NODE] + objects))
        return digests_of([obj for obj in json.loads(state.read_text())["items"] if obj["kind"] == "Deployment"])

    cases = recorded("edits")
    real, manifests = digests([case["result"] for case in cases]), [case["manifest"] for case in cases]
    assert digests(manifests) != real
    assert digests([case["live"] for case in cases] + manifests) == real
