#!/usr/bin/env python3
"""Holds a table of workload kinds against the CRDs of its kinds. See docs/dev/real-installs.md.

Exits with 1 if a kind has no CRD, if a row reads a path that no version of its CRD has, or if it falls back on another
value than the CRD's default. With --unread, it also lists the CRD's fields about scheduling that no row reads.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from manifests import Json

SHIPPED = Path(__file__).parents[2] / "libkoord/kube/workload_kinds/shipped_kinds.yaml"
ABOUT_SCHEDULING = {"affinity", "containers", "count", "hostNetwork", "instances", "nodeSelector", "priorityClassName",
                    "rack", "replicas", "resources", "runtimeClassName", "schedulerName", "shards", "tolerations",
                    "topologySpreadConstraints", "volumeClaimTemplate", "volumeClaimTemplates"}
# The schema of a place that may hold anything.
ANYTHING: Json = {"x-kubernetes-preserve-unknown-fields": True}
# Each root of a path stands for several schemas: one for each version, and for each alternative that leads to it.
Scope = dict[str, list[Json]]


def read_schemas(directory: Path) -> dict[tuple[str, str], list[Json]]:
    schemas: dict[tuple[str, str], list[Json]] = {}
    for file in sorted(directory.rglob("*.yaml")):
        # One of Alertmanager's enums has a bare "=", which YAML 1.1 takes for a tag.
        for crd in yaml.load_all(file.read_text(), yaml.CBaseLoader):
            if crd and crd["kind"] == "CustomResourceDefinition":
                known = schemas.setdefault((crd["spec"]["group"], crd["spec"]["names"]["kind"]), [])
                known += [version["schema"]["openAPIV3Schema"] for version in crd["spec"]["versions"]]
    return schemas


def members(schemas: list[Json], key: str) -> list[Json]:
    found = []
    for schema in schemas:
        if key in schema.get("properties", {}):
            found.append(schema["properties"][key])
        elif isinstance(schema.get("additionalProperties"), dict):
            found.append(schema["additionalProperties"])
        elif "x-kubernetes-preserve-unknown-fields" in schema and "properties" not in schema:
            found.append(ANYTHING)
    return found


def items(schemas: list[Json]) -> list[Json]:
    inner = (schema.get("items", schema.get("additionalProperties")) for schema in schemas)
    return [schema for schema in inner if isinstance(schema, dict)]


class RowCheck:
    def __init__(self, row: Json, schemas: dict[tuple[str, str], list[Json]]) -> None:
        group = row["apiVersion"].split("/")[0]
        versions = schemas.get((group, row["kind"]), [])
        self.specs = members(versions, "spec")
        self.faults: set[str] = set() if self.specs else {"there is no CRD"}
        self.paths: set[str] = set()
        self.read_ids: set[int] = set()
        # Rows share their parts, so a path need only be known in one of the places where a row uses it.
        self.known_paths: set[str] = set()
        scope: Scope = {"spec": self.specs, "status": members(versions, "status"), "metadata": [ANYTHING],
                        "key": [ANYTHING]}
        scope["ref"] = [schema for (own, kind), others in schemas.items() for schema in others
                        if own == group and kind != row["kind"]] or [ANYTHING]
        self.value(f"$({row['scale']})" if "scale" in row else None, scope)
        self.value([row.get("ref"), row.get("notModelledIf"), row.get("budgets")], scope)
        if "spec" in row:
            scope["spec"] = self.value(row["spec"], scope)
        for made in row["makes"]:
            own = self.value(made.get("with"), scope) or items(self.value(made.get("each"), scope))
            self.value(made, scope | {"item": own})
        self.faults |= {f"the CRD has no {path}" for path in self.paths - self.known_paths if self.specs}

    def placeholder(self, text: str, scope: Scope) -> list[Json]:
        found: list[Json] = []
        for term in text.split(" or "):
            path, _, word = term.strip().replace(" has ", " is ").partition(" is ")
            root, *keys = (in_brackets or plain for in_brackets, plain in re.findall(r"\[(.*?)\]|([^.\[]+)", path))
            if root not in ("metadata", "spec", "status", "item", "key", "entry", "ref"):
                self.faults |= {f"$({text}): the CRD's default is {schema['default']}" for schema in found
                                if schema.get("default", path) != path}
                continue
            schemas = scope.get(root, [])
            for key in keys:
                schemas = members(schemas, key)
            self.paths.add(path)
            if schemas:
                self.known_paths.add(path)
            choices = [choice for schema in items(schemas) or schemas for choice in schema.get("enum", [word])]
            if word and choices and word not in choices:
                self.faults.add(f"{path} cannot be {word}")
            self.read_ids |= set(map(id, schemas))
            found += schemas
        return found

    def value(self, part: Any, scope: Scope) -> list[Json]:
        """Checks a part of the row, and returns the schemas of its value."""
        if isinstance(part, str):
            texts = re.findall(r"\$\((.*?)\)", part)
            return [schema for text in texts for schema in self.placeholder(text, scope)] or [{"type": "string"}]
        if isinstance(part, list):
            return [{"items": schema} for item in part for schema in self.value(item, scope)]
        if not isinstance(part, dict):
            return []
        if "$each" in part:
            scope = scope | {"entry": items(self.value(part["$each"], scope))}
        values = {key: self.value(member, scope) for key, member in part.items()}
        if "$join" in part or "$merge" in part:
            return items(values.get("$join") or values.get("$merge") or [])
        return [{"properties": {key: schema}} for key, schemas in values.items() for schema in schemas]

    def unread(self, schema: Json, path: str) -> Iterator[str]:
        inner = list(schema.get("properties", {}).items()) + [("*", item) for item in items([schema])]
        for key, member in inner:
            is_read_whole = id(member) in self.read_ids and not self.has_read_inside(member)
            if key in ABOUT_SCHEDULING and id(member) not in self.read_ids and not self.has_read_inside(member):
                yield f"{path}.{key}"
            elif not is_read_whole:
                yield from self.unread(member, f"{path}.{key}")

    def has_read_inside(self, schema: Json) -> bool:
        inner = [*schema.get("properties", {}).values(), *items([schema])]
        return any(id(member) in self.read_ids or self.has_read_inside(member) for member in inner)


def main(crds: Path, table: Path, unread: bool) -> int:
    schemas = read_schemas(crds)
    checks = {row["kind"]: RowCheck(row, schemas) for row in yaml.safe_load(table.read_text())["kinds"] if row["makes"]}
    for kind, check in checks.items():
        for fault in sorted(check.faults):
            print(f"{kind}: {fault}")
        for path in sorted({path for spec in check.specs if unread for path in check.unread(spec, "spec")}):
            print(f"{kind} does not read {path}")
    faults = sum(len(check.faults) for check in checks.values())
    print(f"{len(checks)} kinds, {sum(len(check.paths) for check in checks.values())} paths, {faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crds", type=Path, metavar="DIRECTORY", help="the CRDs' .yaml files, in any releases")
    parser.add_argument("--table", type=Path, default=SHIPPED, help="a file for --workload-kinds")
    parser.add_argument("--unread", action="store_true")
    sys.exit(main(**vars(parser.parse_args())))
