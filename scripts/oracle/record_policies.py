#!/usr/bin/env python3
"""Records which random objects random ValidatingAdmissionPolicies deny, and what kubectl apply keeps of others' edits.

It writes DIRECTORY/{policies,edits}.json.gz, which tests/oracle/test_policies.py replays.
"""

import argparse
import copy
import gzip
import json
import random
from pathlib import Path

from control_plane import ApiError, ControlPlane, collection_path, object_path, plural_of, wait_for
from manifests import Json, manifest
from random_expressions import Expressions
from random_templates import Templates
from record_api_server import apply_all, dumped, refusal_of, workload

ADMISSION = "admissionregistration.k8s.io/v1"
GROUPS = {"Pod": "", "Service": "", "Deployment": "apps", "StatefulSet": "apps", "DaemonSet": "apps", "Job": "batch"}


def create_cluster_wide(plane: ControlPlane, obj: Json) -> Json:
    return dumped(plane.call("POST", f"/apis/{ADMISSION}/{plural_of(obj['kind'])}", obj))


def random_object(dice: random.Random, templates: Templates, kind: str, name: str, namespace: str) -> Json:
    template = templates.edited(templates.edited(templates.fresh()))
    if kind == "Pod":
        obj = manifest("v1", kind, name, spec=template["spec"])
    elif kind == "Service":
        obj = manifest("v1", kind, name, spec={"ports": [{"port": dice.choice([80, 443])}]})
    else:
        if kind == "StatefulSet":
            # The server lets any hostname pass here, as the controller sets its own, and simulate does not.
            (template["spec"] or {}).pop("hostname", None)
        obj = workload(kind, name, template)
        if "replicas" in obj["spec"]:
            obj["spec"]["replicas"] = dice.choice([0, None, 2])
    obj["metadata"] |= {"namespace": namespace, "labels": dice.choice([{}, {"team": "a"}, {"team": "b"}])}
    return obj


def random_match(dice: random.Random, kind: str) -> Json:
    def mostly(usual: str, *others: str) -> list[str]:
        return [usual if dice.random() < 0.85 else dice.choice(others)]
    rule = {"apiGroups": mostly(GROUPS[kind], "*", "apps"), "apiVersions": mostly("v1", "*"),
            "operations": mostly("CREATE", "*", "UPDATE"), "scope": mostly("*", "Namespaced", "Cluster")[0],
            "resources": mostly(plural_of(kind), "*", "*/*", "pods/*", "pods/status")}
    match: Json = {"resourceRules": [rule]}
    if dice.random() < 0.2:
        match["excludeResourceRules"] = [rule | {"resourceNames": ["o0"]}]
    if dice.random() < 0.2:
        match[dice.choice(["objectSelector", "namespaceSelector"])] = {"matchLabels": {"team": "a"}}
    return match


def random_policy(dice: random.Random, name: str, kind: str, examples: list[Json]) -> list[Json]:
    """A policy and its binding, which is for the namespace of that name alone."""
    expressions = Expressions(dice, "object.spec" if kind == "Pod" else "object.spec.template.spec", examples)

    def rule_without(*words: str) -> str:
        return next(rule for rule in iter(expressions.rule, None) if not any(word in rule for word in words))
    has_parameters = dice.random() < 0.3
    unbound = () if has_parameters else ("params",)
    messages: list[Json] = [{}, {"message": "not allowed"}, {"messageExpression": "'no ' + object.metadata.name"},
                            {"message": "fallback", "messageExpression": "string(object.nothing)"}]
    spec = {"failurePolicy": dice.choice(["Fail", "Fail", "Ignore"]), "matchConstraints": random_match(dice, kind),
            "variables": [{"name": "first", "expression": rule_without("variables", *unbound)}],
            "validations": [{"expression": rule_without(*unbound)} | dice.choice(messages)
                            for _ in range(dice.randint(1, 2))]}
    if dice.random() < 0.3:
        spec["matchConditions"] = [{"name": "when", "expression": rule_without("variables", "namespaceO", *unbound)}]
    bound_as: Json = {"policyName": name, "validationActions": ["Deny" if dice.random() < 0.9 else "Audit"],
                      "matchResources": {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}}}}
    if has_parameters:
        spec["paramKind"] = {"apiVersion": "v1", "kind": "ConfigMap"}
        references: list[Json] = [{"name": "limits"}, {"name": "absent"}, {"selector": {}}]
        bound_as["paramRef"] = dice.choice(references) | {"parameterNotFoundAction": dice.choice(["Allow", "Deny"])}
    return [manifest(ADMISSION, "ValidatingAdmissionPolicy", name, spec=spec),
            manifest(ADMISSION, "ValidatingAdmissionPolicyBinding", name, spec=bound_as)]


def wait_until_policies_hold(plane: ControlPlane) -> None:
    """Admission reads from caches, which get each kind's objects in order."""
    limits = plane.create(manifest("v1", "ConfigMap", "last", "default", data={"most": "1"}))
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
    create_cluster_wide(plane, manifest(ADMISSION, "ValidatingAdmissionPolicy", "last", spec={
        "paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}, "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": "false", "message": "in force"}]}))
    create_cluster_wide(plane, manifest(ADMISSION, "ValidatingAdmissionPolicyBinding", "last", spec={
        "policyName": "last", "validationActions": ["Deny"],
        "paramRef": {"name": limits["metadata"]["name"], "namespace": "default", "parameterNotFoundAction": "Allow"}}))
    probe = manifest("v1", "ConfigMap", "probe", "default")
    wait_for("the policies", lambda: "in force" in (refusal_of(plane, probe, "?dryRun=All") or ""), 900, step=2)


def record_policies(plane: ControlPlane, dice: random.Random, count: int) -> list[Json]:
    """Each case is a dump of a namespace with one policy, and manifests with the message that denies each."""
    templates = Templates(dice, plane.call("GET", "/openapi/v3/apis/apps/v1")["components"]["schemas"])
    cases: list[Json] = []
    for name in (f"n{at}" for at in range(count)):
        namespace = manifest("v1", "Namespace", name)
        namespace["metadata"]["labels"] = dice.choice([{}, {"team": "a"}])
        plane.create(namespace)
        plane.create(manifest("v1", "ServiceAccount", "default", name))
        limits = dumped(plane.create(manifest("v1", "ConfigMap", "limits", name, data={"most": "1"})))
        kind = dice.choice(["Pod", "Pod", "Deployment", *GROUPS])
        offered: list[Json] = []
        examples = []
        while len(offered) < 4:
            obj = random_object(dice, templates, kind, f"o{len(offered)}", name)
            try:
                examples += [plane.call("POST", collection_path(obj) + "?dryRun=All", obj), obj]
                offered.append(obj)
            except ApiError:
                continue
        cases.append({"dump": [dumped(plane.call("GET", object_path(namespace))), limits], "manifests": offered,
                      "examples": examples})
    # A rule for all resources would have stood in the way of the objects above.
    for case in cases:
        name, kind, examples = case["dump"][0]["metadata"]["name"], case["manifests"][0]["kind"], case.pop("examples")
        while len(case["dump"]) == 2:
            try:
                case["dump"] += [create_cluster_wide(plane, obj) for obj in random_policy(dice, name, kind, examples)]
            except ApiError:
                continue  # It does not compile.
    wait_until_policies_hold(plane)
    for case in cases:
        refusals = [refusal_of(plane, obj, "?dryRun=All") for obj in case["manifests"]]
        case["denials"] = [refusal and refusal[refusal.index("ValidatingAdmissionPolicy"):] for refusal in refusals]
    return cases


def edit_template(dice: random.Random, template: Json) -> None:
    """As kubectl set, kubectl patch or a manifest's author would."""
    spec, word = template["spec"], dice.choice("abc")
    container = dice.choice(spec["containers"])

    def toggle(holder: Json, key: str, item: Json) -> None:
        others = [own for own in holder.get(key, []) if own["name"] != item["name"]]
        if len(others) == len(holder.get(key, [])):
            others.insert(dice.randint(0, len(others)), item)
        holder[key] = others
        if not others:
            del holder[key]
    choice = dice.randrange(9)
    if choice < 2:
        toggle(container, "env", {"name": word.upper(), "value": dice.choice("12")})
    elif choice == 2:
        side = container.setdefault("resources", {}).setdefault(dice.choice(["requests", "limits"]), {})
        side[dice.choice(["cpu", "memory"])] = "1"
    elif choice == 3:
        toggle(spec, "containers", {"name": word, "image": "sidecar:1"})
    elif choice == 4:
        spec.setdefault("nodeSelector", {})[word] = "x"
    elif choice == 5:
        spec["tolerations"] = [{"key": word, "operator": "Exists"}]
    elif choice == 6:
        template["metadata"].setdefault(dice.choice(["labels", "annotations"]), {})[word] = "x"
    elif choice == 7:
        toggle(spec, "volumes", {"name": word, "emptyDir": {}})
    else:
        for holder, key in ((spec, "nodeSelector"), (container, "resources"), (container, "env")):
            if dice.random() < 0.5:
                holder.pop(key, None)


def record_edits(plane: ControlPlane, dice: random.Random, count: int) -> list[Json]:
    """Each case is a Deployment that someone has edited, its next manifest, and what kubectl apply made of the two."""
    def edited(obj: Json, times: int) -> Json:
        obj = copy.deepcopy(obj)
        for _ in range(times):
            edit_template(dice, obj["spec"]["template"])
        return obj
    template = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "main", "image": "app:1"}]}}
    firsts = [edited(workload("Deployment", f"w{at}", template), 4) for at in range(count)]
    apply_all(plane, firsts)
    cases = []
    for first in firsts:
        live = plane.call("PUT", object_path(first), edited(plane.call("GET", object_path(first)), 3))
        cases.append({"live": dumped(live), "manifest": edited(first, 2)})
    taken = apply_all(plane, [case["manifest"] for case in cases])
    return [case | {"result": dumped(plane.call("GET", object_path(case["manifest"])))} for case in cases
            if case["manifest"]["metadata"]["name"] in taken]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=100, help="how many policies, and how many edited Deployments")
    options = parser.parse_args()
    options.directory.mkdir(parents=True, exist_ok=True)
    with ControlPlane(disabled_admission=["TaintNodesByCondition"]) as control_plane:
        for subject, record in (("edits", record_edits), ("policies", record_policies)):
            text = json.dumps(record(control_plane, random.Random(options.seed), options.count), separators=(",", ":"))
            (options.directory / f"{subject}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
