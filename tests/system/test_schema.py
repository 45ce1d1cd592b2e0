"""The fields that a manifest may have are those of the real API server's OpenAPI schema, with the same types."""
import re

import pytest

from control_plane import ControlPlane
from needs import PROJECT
from testbed import Unavailable

API = PROJECT / "libkoord/kube/api"
TYPES = {"int": "int32", "count": "int32", "mode": "int32", "port": "int32", "long": "int64", "bool": "boolean",
         "amount": "either", "portOrName": "either"}


def our_structs():
    structs = {}
    table = (API / "schema_table.cpp").read_text().split('R"(')[1].split(')"')[0]
    for word in re.sub(r"(?m)^#.*", "", table).split():
        if word.endswith(":"):
            fields = structs[word[:-1]] = {}
        elif word.startswith("+"):
            fields.update(structs[word[1:]])
        else:
            name, _, held = word.strip("!*").partition(":")
            fields[name] = {"labels": "{string}", "annotations": "{string}"}.get(held, held)
    return structs


def later_fields():
    """Those that the table marks as newer than the server, which it therefore lacks."""
    lines = re.findall(r"# Of releases after 1.34.\n(.*)", (API / "schema_table.cpp").read_text())
    return {word.partition(":")[0] for line in lines for word in line.split()}


def type_of(schema):
    return schema["format"] if schema.get("type") == "integer" else schema.get("type", "either")


def differences(path, ours, theirs, structs, schemas):
    while reference := theirs.get("allOf", [theirs])[0].get("$ref"):
        theirs = schemas[reference.rsplit("/", 1)[1]]
    if ours == "any":
        return
    if ours.startswith("[") and "items" in theirs:
        yield from differences(path, ours[1:-1], theirs["items"], structs, schemas)
    elif ours.startswith("{") and "additionalProperties" in theirs:
        yield from differences(path, ours[1:-1], theirs["additionalProperties"], structs, schemas)
    elif ours in structs:
        fields = theirs.get("properties", {})
        yield from (f"{path}.{name}" for name in (structs[ours].keys() - later_fields()) - fields.keys())
        yield from (f"{path}.{name}" for name in fields.keys() - structs[ours].keys())
        for name in structs[ours].keys() & fields.keys():
            yield from differences(f"{path}.{name}", structs[ours][name], fields[name], structs, schemas)
    elif ours.startswith(("[", "{")) or TYPES.get(ours, "string") != type_of(theirs):
        yield f"{path} is not {ours or 'a string'}"


def test_every_kind_has_the_servers_fields():
    kinds = re.findall(r'\{"(\w+)", "([\w./]+)", Scope', (API / "kinds.cpp").read_text())
    kinds.remove(("DeviceTaintRule", "resource.k8s.io/v1"))
    assert len(kinds) > 20
    schemas = {}
    try:
        with ControlPlane() as plane:
            for version in {version for _, version in kinds}:
                root = "api" if version == "v1" else "apis"
                schemas |= plane.call("GET", f"/openapi/v3/{root}/{version}")["components"]["schemas"]
    except Unavailable as reason:
        pytest.skip(str(reason))
    by_kind = {served["kind"]: schema for schema in schemas.values()
               for served in schema.get("x-kubernetes-group-version-kind", [])}
    structs = our_structs()
    assert [found for kind, _ in kinds for found in differences(kind, kind, by_kind[kind], structs, schemas)] == []
