"""GPUEnvInject and TerwayQoS."""
import json

import pytest

from mocks.objects import DEVICES, node_slo, pod

TERWAY = "TerwayQoS=true"
LIMITS = "koordinator.sh/networkQOS"
HAMI = {"koordinator.sh/gpu-isolation-provider": "HAMi-core"}


def environment(tree, subject, gates="GPUEnvInject=true", **options):
    return {item["name"]: item["value"] for item in tree.apply(subject, gates=gates, **options)["environment"]}


def shared_gpu(**amounts):
    resources = {"koordinator.sh/gpu-" + name.replace("_", "-"): amount for name, amount in amounts.items()}
    return pod("p", labels=HAMI, annotations={DEVICES: {"gpu": [{"minor": 1, "resources": resources}]}})


def terway(egress_limit=0):
    return node_slo({"systemStrategy": {"totalNetworkBandwidth": "10G"}, "resourceQOSStrategy": {
        "policies": {"netQOSPolicy": "terway-qos"},
        "beClass": {"networkQOS": {"enable": True, "egressLimit": egress_limit}}}})


def test_minors_keep_their_order_and_the_gate_is_off_by_default(v1):
    trainer = pod("p", annotations={DEVICES: {"gpu": [{"minor": 3}, {}]}})
    assert environment(v1, trainer) == {"NVIDIA_VISIBLE_DEVICES": "3,0"}
    assert environment(v1, trainer, gates="") == {}


def test_hami_limits_a_share_and_not_a_whole_gpu(v1):
    assert environment(v1, shared_gpu(memory_ratio=50, memory="8Gi", core=40)) == {
        "NVIDIA_VISIBLE_DEVICES": "1", "CUDA_DEVICE_MEMORY_LIMIT": "8589934592", "CUDA_DEVICE_SM_LIMIT": "40",
        "LD_PRELOAD": "/usr/local/vgpu/libvgpu.so"}
    assert environment(v1, shared_gpu(memory_ratio=100)) == {"NVIDIA_VISIBLE_DEVICES": "1"}
    assert environment(v1, shared_gpu(memory_ratio=50), exit_code=1) == {}


def test_the_plan_shows_mounts(v1):
    gates = "GPUEnvInject=true,HamiCoreVGPUMonitor=true"
    mounts = v1.apply(shared_gpu(memory_ratio=50, memory="8Gi"), gates=gates)["mounts"]
    assert [(mount["source"], mount["emptied"]) for mount in mounts] == [
        ("/usr/local/vgpu/containers/p-uid_main", True), ("/usr/local/vgpu/libvgpu.so", False),
        ("/tmp/vgpulock", False)]
    assert "p-uid_main (emptied, mode 0777) at /usr/local/vgpu" in v1.run("plan", gates=gates).stdout


@pytest.mark.parametrize("limit, bytes_a_second", [("500M", 62500000), (40, 500000000)])
def test_terways_limits_are_in_bytes_however_they_are_given(v1, limit, bytes_a_second):
    v1.apply(terway(limit), gates=TERWAY)
    lines = v1.path("/var/lib/terway/qos/global_bps_config").read_text().splitlines()
    assert lines == ["hw_tx_bps_max 1250000000", "hw_rx_bps_max 1250000000",
                     "offline_l1_tx_bps_min 0", "offline_l1_tx_bps_max 0",
                     "offline_l1_rx_bps_min 0", "offline_l1_rx_bps_max 0",
                     "offline_l2_tx_bps_min 0", f"offline_l2_tx_bps_max {bytes_a_second}",
                     "offline_l2_rx_bps_min 0", "offline_l2_rx_bps_max 1250000000"]


def test_terways_pods_and_a_malformed_one_among_them(v1):
    v1.apply(terway(), pod("a", "BE", annotations={LIMITS: {"ingressLimit": "10M", "egressLimit": "1Gi"}}),
             pod("b", annotations={LIMITS: {"ingressLimit": "10M"}}), gates=TERWAY, exit_code=1)
    assert json.loads(v1.path("/var/lib/terway/qos/pod.json").read_text()) == {"a-uid": {
        "podName": "a", "podNamespace": "default", "podUID": "a-uid", "prio": 2,
        "cgroupDir": "/sys/fs/cgroup/net_cls/kubepods/besteffort/poda-uid",
        "qosConfig": {"ingressBandwidth": 1250000, "egressBandwidth": 134217728}}}


@pytest.mark.parametrize("way", ["policy", "undo"])
def test_terways_files_go_and_their_directory_stays(v1, way):
    v1.apply(terway(), gates=TERWAY)
    v1.run("undo") if way == "undo" else v1.apply(node_slo({}), gates=TERWAY)
    assert list(v1.path("/var/lib/terway/qos").iterdir()) == []
