#include "koordinator/classes.hpp"

#include <doctest/doctest.h>

#include "koordinator/keys.hpp"

namespace koord::koordinator {
namespace {

struct ClassifiedPod {
  std::int32_t priority = 0;
  const char* priority_label = nullptr;
  const char* qos_label = nullptr;
  bool requests_cpu = true;

  PriorityClass priority_class() const {
    kube::Labels labels;
    if (priority_label != nullptr) labels.set(label::priority_class, priority_label);
    if (qos_label != nullptr) labels.set(label::qos_class, qos_label);
    kube::PodSpec spec{.containers = {{.name = "main"}}, .priority = priority};
    if (requests_cpu) spec.containers[0].requests.set("cpu", Quantity::of_units(1));
    return priority_class_of(labels, spec);
  }
};

TEST_CASE("Koordinator's priority classes are ranges of a thousand, with gaps between them") {
  CHECK(ClassifiedPod{.priority = 2999}.priority_class() == PriorityClass::prod);
  CHECK(ClassifiedPod{.priority = 3000}.priority_class() == PriorityClass::free);
  CHECK(ClassifiedPod{.priority = 5999}.priority_class() == PriorityClass::batch);
  CHECK(ClassifiedPod{.priority = 6000}.priority_class() == PriorityClass::prod);
  CHECK(ClassifiedPod{.priority = 7000}.priority_class() == PriorityClass::mid);
  CHECK(ClassifiedPod{.priority = 9999, .qos_label = "BE"}.priority_class() == PriorityClass::prod);
  CHECK(ClassifiedPod{.priority = 10000, .qos_label = "BE"}.priority_class() == PriorityClass::batch);
}

TEST_CASE("the priority-class label hides the priority, even if it names no class") {
  CHECK(ClassifiedPod{.priority = 9000, .priority_label = "koord-free"}.priority_class() == PriorityClass::free);
  CHECK(ClassifiedPod{.priority = 7000, .priority_label = "other"}.priority_class() == PriorityClass::prod);
}

TEST_CASE("without a priority class, the QoS label decides, and then Kubernetes' QoS") {
  CHECK(ClassifiedPod{.requests_cpu = false}.priority_class() == PriorityClass::batch);
  CHECK(ClassifiedPod{.qos_label = "LS", .requests_cpu = false}.priority_class() == PriorityClass::prod);
  CHECK(ClassifiedPod{.qos_label = "ls", .requests_cpu = false}.priority_class() == PriorityClass::batch);
}

TEST_CASE("Kubernetes' QoS goes by cpu and memory, and by pod-level resources first") {
  kube::ResourceList both;
  both.set("cpu", Quantity::of_units(1));
  both.set("memory", Quantity::of_units(1024));
  kube::ResourceList gpu;
  gpu.set("nvidia.com/gpu", Quantity::of_units(1));

  kube::PodSpec spec{.containers = {{.requests = gpu, .limits = gpu}}};
  CHECK(kube::qos_class_of(spec) == KubeQos::best_effort);
  spec.containers = {{.requests = both, .limits = both}};
  CHECK(kube::qos_class_of(spec) == KubeQos::guaranteed);
  spec.init_containers = {{.name = "states-nothing"}};
  CHECK(kube::qos_class_of(spec) == KubeQos::burstable);
  spec.requests = both;
  spec.limits = both;
  CHECK(kube::qos_class_of(spec) == KubeQos::guaranteed);
}

}  // namespace
}  // namespace koord::koordinator
