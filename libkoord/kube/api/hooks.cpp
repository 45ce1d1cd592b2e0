#include "kube/api/hooks.hpp"

#include "base/text.hpp"

namespace koord::kube {

std::optional<HookEvents> HookEvents::decode(const doc::Field& annotations) {
  // Argo CD takes no notice of Helm's annotation where it finds its own.
  const doc::Field of_argo = annotations["argocd.argoproj.io/hook"];
  const doc::Field list = of_argo ? of_argo : annotations["helm.sh/hook"];
  if (!list) return std::nullopt;
  HookEvents events;
  for (const std::string_view word : split(list.string(), ",")) {
    const std::string name = ascii_lower_case(trim(word));
    if (is_one_of(name, {"pre-install", "presync"})) events.pre_install = true;
    if (is_one_of(name, {"pre-upgrade", "presync"})) events.pre_upgrade = true;
    if (is_one_of(name, {"post-install", "sync", "postsync"})) events.post_install = true;
    if (is_one_of(name, {"post-upgrade", "sync", "postsync"})) events.post_upgrade = true;
  }
  return events;
}

void HookEvents::add(HookEvents other) {
  pre_install = pre_install || other.pre_install;
  post_install = post_install || other.post_install;
  pre_upgrade = pre_upgrade || other.pre_upgrade;
  post_upgrade = post_upgrade || other.post_upgrade;
}

}  // namespace koord::kube
