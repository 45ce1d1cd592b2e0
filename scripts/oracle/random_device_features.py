"""Random clusters with the features of devices that came after 1.34's defaults, and with the API from before them."""

from manifests import ZONE, Json, manifest, node_selector
from random_cluster import Generator
from random_devices import RESOURCE, DeviceClaims, Devices, device_class, resource_slice

ACCELERATOR = "example.com/accelerator"


class DeviceFeatures(Generator):
    """Taints, partitions and extended resources, each with a driver of its own.

    No partition has a taint or a constraint: up to 1.36, a partition that those refuse keeps its counters for the rest
    of the search, which koordctl does not copy.
    """

    pending_pods = 90

    def tainted(self, node: str) -> Json:
        taints = [[], [], [{"key": "hot", "effect": "NoSchedule"}],
                  [{"key": "worn", "value": "fan", "effect": "NoSchedule"}, {"key": "hot", "effect": "NoSchedule"}]]
        return resource_slice("gpu", node, nodeName=node, devices=[
            {"name": f"gpu-{i}", "taints": self.pick(taints)} for i in range(self.pick([1, 2, 4]))])

    def partitions(self, node: str) -> Json:
        def counters(slots: int) -> Json:
            return {"slots": {"value": str(slots)}, "memory": {"value": f"{slots * self.pick([5, 10])}Gi"}}

        cards = [f"card-{i}" for i in range(self.pick([1, 2]))]
        devices = [{"name": f"{card}-{i}", "attributes": {"slots": {"int": slots}},
                    "consumesCounters": [{"counterSet": card, "counters": counters(slots)}]}
                   for card in cards for i, slots in enumerate(self.rng.sample([4, 2, 2, 1, 1, 1], 5))]
        return resource_slice("mig", node, devices, nodeName=node,
                              sharedCounters=[{"name": card, "counters": counters(4)} for card in cards])

    def links(self) -> Json:
        """One slice, whose devices each have their own nodes."""
        places = [{"allNodes": True}, {"nodeSelector": node_selector(ZONE, "a")},
                  *({"nodeName": node} for node in self.node_names[:4])]
        devices = [{"name": f"link-{i}"} | self.pick(places) for i in range(10)]
        return resource_slice("link", "rack", devices, perDeviceNodeSelection=True)

    def wanted(self, kind: str) -> Json:
        wanted: Json = {"deviceClassName": kind} | self.pick([{}, {}, {"count": 2}])
        if kind == "gpu":
            wanted |= self.pick([{}, {}, {}, {"allocationMode": "All", "count": 0}])
            wanted["tolerations"] = self.pick([[], [{"key": "hot", "operator": "Exists"}], [{"operator": "Exists"}],
                                               [{"key": "worn", "value": self.pick(["fan", "pin"])}]])
        if kind == "mig":
            expression = f'device.attributes["mig.example.com"].slots >= {self.pick([1, 2, 4])}'
            wanted["selectors"] = [{"cel": {"expression": expression}}]
        return wanted

    def claim(self, name: str, namespace: str) -> Json:
        kinds = self.pick([["gpu"], ["gpu"], ["mig"], ["mig"], ["link"], ["mig", "mig"], ["gpu", "link"]])
        devices = {"requests": [{"name": f"r{i}", "exactly": self.wanted(kind)} for i, kind in enumerate(kinds)]}
        return manifest(RESOURCE, "ResourceClaim", name, namespace, spec={"devices": devices})

    def node(self, name: str) -> Json:
        node = super().node(name)
        if self.rng.random() < 0.2:
            for amounts in ("capacity", "allocatable"):
                node["status"][amounts] = node["status"][amounts] | {ACCELERATOR: "2"}
        return node

    def pod(self, template: Json, name: str) -> Json:
        pod = super().pod(template, name)
        if name.startswith("pending") and self.rng.random() < 0.75:
            self.claims.append(self.claim(name, pod["metadata"]["namespace"]))
            pod["spec"]["resourceClaims"] = [{"name": "devices", "resourceClaimName": name}]
        elif name.startswith("pending"):
            resources = pod["spec"]["containers"][0].setdefault("resources", {})
            resources.setdefault("limits", {})[ACCELERATOR] = self.pick([1, 1, 2, 3])
        return pod

    def accelerators(self, node: str) -> Json:
        return resource_slice("tpu", node, [{"name": f"tpu-{i}"} for i in range(self.pick([1, 3]))], nodeName=node)

    def surroundings(self) -> list[Json]:
        served = device_class("tpu")
        served["spec"]["extendedResourceName"] = ACCELERATOR
        rule = manifest("resource.k8s.io/v1alpha3", "DeviceTaintRule", "second", spec={
            "deviceSelector": {"driver": "gpu.example.com", "device": "gpu-1"},
            "taint": {"key": "worn", "value": "pin", "effect": "NoSchedule"}})
        slices = [make(node) for make in (self.tainted, self.partitions, self.accelerators)
                  for node in self.node_names if self.rng.random() < 0.5]
        return [*super().surroundings(), *map(device_class, ("gpu", "mig", "link")), served, rule, self.links(),
                *slices]


class SharedDevices(Devices):
    """Consumable capacity. A slice has one device, and a request is for one: otherwise 1.34.3, where the feature is
    alpha, checks the capacity of the wrong device, or crashes."""

    pending_pods = 90

    def device_slice(self, node: str) -> Json:
        valid_range = {"min": "1G", "step": "2G", "max": "7G"}
        policy = self.pick([{}, {"requestPolicy": {"default": "2G", "validValues": ["2G", "5G"]}},
                            {"requestPolicy": {"default": "1G", "validRange": valid_range}}])
        device: Json = {"name": "gpu-0", "attributes": {"numa": {"int": 0}}, "capacity": {"memory": {"value": "10G"}}}
        if self.rng.random() < 0.85:
            device |= {"allowMultipleAllocations": True, "capacity": {"memory": {"value": "10G"} | policy}}
        return resource_slice("gpu", node, [device], nodeName=node)

    def device_claim(self, name: str, namespace: str) -> Json:
        amounts = [self.pick([None, "500M", "2G", "4G", "6G", "9G", "11G"]) for _ in range(self.pick([1, 1, 2]))]
        devices: Json = {"requests": [
            {"name": f"r{i}", "exactly": {"deviceClassName": "gpu"} | (
                {"capacity": {"requests": {"memory": amount}}} if amount else {})} for i, amount in enumerate(amounts)]}
        if self.rng.random() < 0.3:
            devices["constraints"] = [{"distinctAttribute": "gpu.example.com/numa"}]
        return manifest(RESOURCE, "ResourceClaim", name, namespace, spec={"devices": devices})


def in_first_beta(obj: Json) -> Json:
    """An object of resource.k8s.io/v1 as v1beta1 has it. Any other stays as it is."""
    if obj["apiVersion"] != RESOURCE:
        return obj
    spec = obj["spec"].get("spec", obj["spec"])
    if obj["kind"] == "ResourceSlice":
        spec["devices"] = [{"name": device["name"], "basic": {key: device[key] for key in device if key != "name"}}
                           for device in spec["devices"]]
    elif "devices" in spec:
        for request in spec["devices"]["requests"]:
            request |= request.pop("exactly", {})
    return obj | {"apiVersion": "resource.k8s.io/v1beta1"}


class BetaDevices(Devices):
    def cluster(self) -> list[Json]:
        return [in_first_beta(obj) for obj in super().cluster()]


class BetaDeviceClaims(DeviceClaims):
    def cluster(self) -> list[Json]:
        return [in_first_beta(obj) for obj in super().cluster()]

    def profile(self, name: str) -> Json:
        return Generator.profile(self, name)
