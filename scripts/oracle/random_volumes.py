"""Random clusters whose pods use volumes."""

from manifests import HOST, ZONE, Json, manifest, node_selector
from random_cluster import Generator

DISK, POOL = "disk.example.com", "pool.example.com"
STORAGE = "storage.k8s.io/v1"


class BoundVolumes(Generator):
    """Claims that are bound already, or that never will be."""

    def claim(self, namespace: str) -> str:
        """Names a claim: an earlier one, a missing one, an unbound one, or a new one bound to a zonal volume."""
        earlier = self.names_of("PersistentVolumeClaim", namespace)
        roll, name = self.rng.random(), f"claim-{len(self.claims)}"
        if roll < 0.2 and earlier:
            return self.rng.choice(earlier)
        if roll > 0.96:
            return "missing"
        modes = [self.pick(["ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod"])]
        claim = manifest("v1", "PersistentVolumeClaim", name, namespace, spec={
            "accessModes": modes, "storageClassName": "", "resources": {"requests": {"storage": "1Gi"}}})
        if roll < 0.92:
            volume = manifest("v1", "PersistentVolume", f"pv-{name}", spec={
                "accessModes": modes, "capacity": {"storage": "1Gi"},
                "claimRef": {"namespace": namespace, "name": name},
                "csi": {"driver": DISK, "volumeHandle": name}})
            if self.rng.random() < 0.6:
                volume["spec"]["nodeAffinity"] = {"required": node_selector(ZONE, self.pick("abc"))}
            elif self.rng.random() < 0.5:
                volume["metadata"]["labels"] = {ZONE: self.pick(["a", "b", "a__c"])}
            claim["spec"]["volumeName"] = volume["metadata"]["name"]
            claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
            claim["status"] = {"phase": "Bound"}
            self.claims.append(volume)
        self.claims.append(claim)
        return name

    def volume(self, namespace: str) -> Json:
        return {"persistentVolumeClaim": {"claimName": self.claim(namespace)}}

    def pod(self, template: Json, name: str) -> Json:
        pod = super().pod(template, name)
        if self.chance("volumes", 0.8):
            pod["spec"]["volumes"] = [{"name": f"v{i}"} | self.volume(pod["metadata"]["namespace"])
                                      for i in range(self.pick([1, 1, 2]))]
        return pod

    def attach_limit(self) -> int:
        return self.rng.choice([1, 2, 4])

    def surroundings(self) -> list[Json]:
        return super().surroundings() + [manifest(STORAGE, "CSINode", name, spec={"drivers": [
            {"name": DISK, "nodeID": name, "allocatable": {"count": self.attach_limit()}}]})
            for name in self.node_names]


class AttachedVolumes(BoundVolumes):
    """What releases count differently: attachments, limits in allocatable, in-tree disks and local volumes."""

    def volume(self, namespace: str) -> Json:
        if self.rng.random() < 0.3:
            disk = f"disk-{self.rng.randrange(400)}"
            return self.rng.choice([{"awsElasticBlockStore": {"volumeID": disk}},
                                    {"gcePersistentDisk": {"pdName": disk}}])
        known = len(self.claims)
        source = super().volume(namespace)
        for volume in (obj for obj in self.claims[known:] if obj["kind"] == "PersistentVolume"):
            if self.rng.random() < 0.3:
                volume["spec"]["nodeAffinity"] = {"required": node_selector(HOST, *self.rng.sample(self.node_names, 3))}
            if self.rng.random() < 0.3:
                self.claims.append(manifest(STORAGE, "VolumeAttachment", volume["metadata"]["name"], spec={
                    "attacher": DISK, "nodeName": self.pick(self.node_names),
                    "source": {"persistentVolumeName": volume["metadata"]["name"]}}))
        return source

    def node(self, name: str) -> Json:
        node = super().node(name)
        limits = {f"attachable-volumes-{kind}": str(self.attach_limit())
                  for kind in ("aws-ebs", "gce-pd", f"csi-{DISK}") if self.rng.random() < 0.6}
        for amounts in ("capacity", "allocatable"):
            node["status"][amounts] = node["status"][amounts] | limits
        return node

    def surroundings(self) -> list[Json]:
        objects = [obj for obj in super().surroundings() if obj["kind"] != "CSINode" or self.rng.random() < 0.6]
        for csi_node in (obj for obj in objects if obj["kind"] == "CSINode" and self.rng.random() < 0.5):
            csi_node["metadata"]["annotations"] = {
                "storage.alpha.kubernetes.io/migrated-plugins": "kubernetes.io/aws-ebs"}
            csi_node["spec"]["drivers"].append(
                {"name": "ebs.csi.aws.com", "nodeID": "i", "allocatable": {"count": self.attach_limit()}})
        return objects


class DelayedVolumes(BoundVolumes):
    """WaitForFirstConsumer claims: static local volumes, zonal disks, and a driver that publishes its capacity."""

    pending_pods = 70

    def claim_spec(self) -> Json:
        spec: Json = {"accessModes": [self.pick(["ReadWriteOnce"] * 6 + ["ReadWriteMany", "ReadWriteOncePod"])],
                      "resources": {"requests": {"storage": self.pick(["1Gi", "5Gi", "20Gi", "50G", "90Gi"])}}}
        if storage_class := self.pick([None, "local", "local", "zonal", "pooled", "pooled"]):
            spec["storageClassName"] = storage_class
        if storage_class == "local" and self.rng.random() < 0.25:
            spec |= self.pick([{"volumeMode": "Block"}, {"selector": {"matchLabels": {"tier": "fast"}}}])
        return spec

    def volume(self, namespace: str) -> Json:
        roll, name = self.rng.random(), f"claim-{len(self.claims)}"
        if roll < 0.25:
            return super().volume(namespace)
        if roll < 0.4:
            return {"ephemeral": {"volumeClaimTemplate": {"spec": self.claim_spec()}}}
        claim = manifest("v1", "PersistentVolumeClaim", name, namespace, spec=self.claim_spec())
        if roll < 0.45:
            claim["metadata"]["annotations"] = {"volume.kubernetes.io/selected-node": self.pick(self.node_names)}
        self.claims.append(claim)
        return {"persistentVolumeClaim": {"claimName": name}}

    def pod(self, template: Json, name: str) -> Json:
        return super().pod(template, name) if name.startswith("pending") else Generator.pod(self, template, name)

    def attach_limit(self) -> int:
        return self.rng.choice([1, 2, 4, 16])

    def static_volume(self, number: int) -> Json:
        # No two sizes are equal: the scheduler takes equal volumes in random order.
        spec: Json = {"capacity": {"storage": f"{self.pick([2, 10, 60, 100]) * 1024 + number}Mi"},
                      "accessModes": self.pick([["ReadWriteOnce"], ["ReadWriteOnce", "ReadWriteMany"]])}
        if self.rng.random() < 0.8:
            spec |= {"storageClassName": "local", "local": {"path": f"/mnt/disk-{number}"},
                     "volumeMode": self.pick(["Filesystem"] * 4 + ["Block"]),
                     "nodeAffinity": {"required": node_selector(HOST, self.pick(self.node_names))}}
        else:
            spec |= {"storageClassName": "zonal", "csi": {"driver": DISK, "volumeHandle": f"static-{number}"},
                     "nodeAffinity": {"required": node_selector(ZONE, self.pick("abc"))}}
        volume = manifest("v1", "PersistentVolume", f"static-{number}", spec=spec)
        volume["metadata"]["labels"] = {"tier": self.pick(["fast", "slow"])}
        return volume

    def storage_capacity(self, node: str) -> Json:
        sizes = {"capacity": self.pick(["4Gi", "30Gi", "200Gi"])} | self.pick([{}, {}, {"maximumVolumeSize": "10Gi"}])
        return manifest(STORAGE, "CSIStorageCapacity", node, "default", storageClassName="pooled",
                        nodeTopology={"matchLabels": {HOST: node}}, **sizes)

    def surroundings(self) -> list[Json]:
        classes = [manifest(STORAGE, "StorageClass", name, provisioner=driver, volumeBindingMode="WaitForFirstConsumer")
                   for name, driver in [("standard", DISK), ("zonal", DISK), ("pooled", POOL),
                                        ("local", "kubernetes.io/no-provisioner")]]
        classes[0]["metadata"]["annotations"] = {"storageclass.kubernetes.io/is-default-class": "true"}
        classes[1]["allowedTopologies"] = [
            {"matchLabelExpressions": [{"key": ZONE, "values": self.rng.sample("abc", self.pick([1, 2]))}]}]
        return [*super().surroundings(), *classes,
                manifest(STORAGE, "CSIDriver", POOL, spec={"storageCapacity": True}),
                *(self.storage_capacity(node) for node in self.node_names if self.rng.random() < 0.6),
                *(self.static_volume(i) for i in range(2 * len(self.node_names)))]
