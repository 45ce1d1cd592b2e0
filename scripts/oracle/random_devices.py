"""Random clusters whose pods claim devices (Dynamic Resource Allocation)."""

from manifests import HOST, ZONE, Json, manifest, node_selector
from random_cluster import Generator

RESOURCE = "resource.k8s.io/v1"
PCIE_ROOT = "resource.kubernetes.io/pcieRoot"
SELECTORS = {
    "gpu": ['device.attributes["gpu.example.com"].model.lowerAscii().matches("^(a100|l4)$")',
            'device.capacity["gpu.example.com"].memory.isGreaterThan(quantity("20Gi"))',
            'cel.bind(a, device.attributes["gpu.example.com"], a.numa == 0 || a.model == "t4")',
            'device.attributes["gpu.example.com"].driverVersion.compareTo(semver("550.0.0")) >= 0',
            'device.attributes["gpu.example.com"].?mig.orValue(false)'],
    "nic": ['has(device.attributes["nic.example.com"].rdma) && device.attributes["nic.example.com"].rdma',
            '[100, 400].exists(s, s == device.attributes["nic.example.com"].speed)'],
    "fabric": ['"lane" in device.attributes["fabric.example.com"]'],
}


def device_class(name: str) -> Json:
    return manifest(RESOURCE, "DeviceClass", name, spec={
        "selectors": [{"cel": {"expression": f'device.driver == "{name}.example.com"'}}]})


def resource_slice(kind: str, pool: str, devices: list[Json], **reach: Json) -> Json:
    return manifest(RESOURCE, "ResourceSlice", f"{pool}-{kind}", spec=reach | {
        "driver": f"{kind}.example.com", "devices": devices,
        "pool": {"name": pool, "generation": 1, "resourceSliceCount": 1}})


class Devices(Generator):
    """One claim a pod, for a number of GPUs."""

    def device_claim(self, name: str, namespace: str) -> Json:
        model, memory = 'device.attributes["gpu.example.com"].model', 'device.capacity["gpu.example.com"].memory'
        wanted: Json = {"deviceClassName": "gpu", "count": self.pick([1, 1, 2, 3])}
        if expression := self.pick([None, f'{model} == "a100"', f'{model} in ["t4", "l4"]',
                                    f'{memory}.compareTo(quantity("24Gi")) >= 0 && !{model}.startsWith("t")']):
            wanted["selectors"] = [{"cel": {"expression": expression}}]
        devices: Json = {"requests": [{"name": "gpu", "exactly": wanted}]}
        if self.rng.random() < 0.3:
            devices["constraints"] = [{"matchAttribute": "gpu.example.com/numa"}]
        return manifest(RESOURCE, "ResourceClaim", name, namespace, spec={"devices": devices})

    def device_slice(self, node: str) -> Json:
        model, memory = self.pick([("a100", "80Gi"), ("t4", "16Gi"), ("l4", "24Gi")])
        devices = [{"name": f"gpu-{i}", "attributes": {"model": {"string": model}, "numa": {"int": i % 2}},
                    "capacity": {"memory": {"value": memory}}} for i in range(self.pick([2, 4, 8]))]
        return manifest(RESOURCE, "ResourceSlice", node, spec={
            "driver": "gpu.example.com", "nodeName": node, "devices": devices,
            "pool": {"name": node, "generation": 1, "resourceSliceCount": 1}})

    def pod(self, template: Json, name: str) -> Json:
        pod = super().pod(template, name)
        if name.startswith("pending") and self.chance("devices", 0.6):
            self.claims.append(self.device_claim(name, pod["metadata"]["namespace"]))
            pod["spec"]["resourceClaims"] = [{"name": "gpu", "resourceClaimName": name}]
        return pod

    def surroundings(self) -> list[Json]:
        return [*super().surroundings(), device_class("gpu"),
                *(self.device_slice(name) for name in self.node_names if self.rng.random() < 0.7)]


class DeviceClaims(Generator):
    """Alternatives, All mode, admin access, templates, shared claims and constraints, over three drivers.

    A node sees one pool of each driver, in one slice: the scheduler searches several in random order.
    """

    pending_pods = 70

    def wanted(self, kind: str) -> Json:
        wanted: Json = {"deviceClassName": kind}
        wanted |= self.pick([{}, {}, {}, {"count": 2}, {"count": 3}, {"allocationMode": "All"}])
        if self.rng.random() < 0.5:
            wanted["selectors"] = [{"cel": {"expression": self.pick(SELECTORS[kind])}}]
        return wanted

    def request(self, name: str, kind: str) -> Json:
        if self.rng.random() < 0.3:
            return {"name": name, "firstAvailable": [{"name": f"choice-{i}"} | self.wanted(kind)
                                                     for i in range(self.pick([2, 3]))]}
        access = {"adminAccess": True} if self.chance("admin", 0.25) else {}
        return {"name": name, "exactly": self.wanted(kind) | access}

    def claim_spec(self) -> Json:
        kinds = self.pick([["gpu"], ["gpu"], ["nic"], ["fabric"], ["gpu", "nic"], ["gpu", "gpu"], ["gpu", "fabric"]])
        devices: Json = {"requests": [self.request(f"r{i}", kind) for i, kind in enumerate(kinds)]}
        # The scheduler reports an error, not a verdict, when a constraint splits the devices of an All request.
        if "'All'" not in str(devices) and self.rng.random() < 0.5:
            devices["constraints"] = [self.pick([
                {"matchAttribute": PCIE_ROOT}, {"matchAttribute": "gpu.example.com/numa", "requests": ["r0"]}])]
        return {"devices": devices}

    def claim_source(self, namespace: str) -> Json:
        roll, name = self.rng.random(), f"claim-{len(self.claims)}"
        if roll < 0.2 and (shared := self.names_of("ResourceClaim", namespace)):
            return {"resourceClaimName": self.pick(shared)}
        if roll < 0.4 and (templates := self.names_of("ResourceClaimTemplate", namespace)):
            return {"resourceClaimTemplateName": self.pick(templates)}
        if roll < 0.6:
            self.claims.append(manifest(RESOURCE, "ResourceClaimTemplate", name, namespace,
                                        spec={"spec": self.claim_spec()}))
            return {"resourceClaimTemplateName": name}
        self.claims.append(manifest(RESOURCE, "ResourceClaim", name, namespace, spec=self.claim_spec()))
        return {"resourceClaimName": name}

    def pod(self, template: Json, name: str) -> Json:
        pod = super().pod(template, name)
        if name.startswith("pending") and self.rng.random() < 0.85:
            sources = [self.claim_source(pod["metadata"]["namespace"]) for _ in range(self.pick([1, 1, 1, 2]))]
            pod["spec"]["resourceClaims"] = [{"name": f"c{i}"} | source for i, source in enumerate(sources)
                                             if source not in sources[:i]]
        return pod

    def profile(self, name: str) -> Json:
        # A search that is cut short would make the verdict depend on the machine's speed.
        return super().profile(name) | {"pluginConfig": [{"name": "DynamicResources", "args": {"filterTimeout": "0s"}}]}

    def gpus(self, node: str) -> Json:
        model, memory = self.pick([("A100", "80Gi"), ("t4", "16Gi"), ("L4", "24Gi")])
        version = self.pick(["535.104.5", "550.0.0-rc.1", "570.86.15"])
        return resource_slice("gpu", node, nodeName=node, devices=[
            {"name": f"gpu-{i}", "capacity": {"memory": {"value": memory}}, "attributes": {
                "model": {"string": model}, "numa": {"int": i % 2}, "driverVersion": {"version": version},
                PCIE_ROOT: {"string": f"pci0000:0{i // 2}"}} | self.pick([{}, {"mig": {"bool": True}}])}
            for i in range(self.pick([2, 4, 6]))])

    def nics(self, node: str) -> Json:
        return resource_slice("nic", node, nodeName=node, devices=[
            {"name": f"nic-{i}", "attributes": self.pick([{}, {"rdma": {"bool": True}}]) | {
                "speed": {"int": self.pick([25, 100, 400])}, PCIE_ROOT: {"string": f"pci0000:0{self.pick('012')}"}}}
            for i in range(self.pick([1, 2, 3]))])

    def allocated_claim(self, node: str) -> Json:
        return manifest(
            RESOURCE, "ResourceClaim", f"held-on-{node}", "default",
            spec={"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu"}}]}},
            status={"allocation": {"nodeSelector": node_selector(HOST, node), "devices": {"results": [
                {"request": "gpu", "driver": "gpu.example.com", "pool": node, "device": "gpu-0"}]}}})

    def surroundings(self) -> list[Json]:
        with_gpus = [node for node in self.node_names if self.rng.random() < 0.8]
        lanes = [{"name": f"lane-{i}", "attributes": {"lane": {"int": i}}} for i in range(6)]
        return [*super().surroundings(), *map(device_class, SELECTORS), *map(self.gpus, with_gpus),
                *map(self.allocated_claim, with_gpus[:2]),
                *(self.nics(node) for node in self.node_names if self.rng.random() < 0.6),
                *(resource_slice("fabric", f"zone-{zone}", lanes, nodeSelector=node_selector(ZONE, zone))
                  for zone in "ab")]
