#include "sim/koordinator/futile_preemptions.hpp"

namespace koord::sim {

bool FutilePreemptions::has_evicted_in_vain(PodId pod) const {
  const auto found = in_vain_.find(pod);
  return found != in_vain_.end() && found->second == world_.cluster().node_changes();
}

void FutilePreemptions::read_new_evictions() {
  for (; evictions_read_ < world_.evictions().size(); ++evictions_read_)
    preemptors_.insert(world_.evictions()[evictions_read_].preemptor);
}

void FutilePreemptions::pod_failed(PodId pod, std::string_view /*cause*/, bool /*is_withdrawn*/) {
  read_new_evictions();
  if (preemptors_.erase(pod) == 0) return;
  in_vain_[pod] = world_.cluster().node_changes();
  world_.notes().warn("koordinator-futile-preemption", world_.catalog().pod(pod).meta.place("Pod"),
                      "evicts pods and is still not placed; koord-scheduler may do so again and again, and this run "
                      "does it once");
}

void FutilePreemptions::pod_deleted(PodId pod) {
  read_new_evictions();
  preemptors_.erase(pod);
  const Catalog& catalog = world_.catalog();
  std::erase_if(in_vain_, [&](const auto& entry) {
    return catalog.class_of(entry.first).priority <= catalog.class_of(pod).priority;
  });
}

}  // namespace koord::sim
