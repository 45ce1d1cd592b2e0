#include "hook/model/server_link.hpp"

namespace koord::hook {

bool ServerLink::lacks_file() const {
  const auto is_missing = [](const std::string& path) { return !path.empty() && !FileStamp::of(path).exists(); };
  if (is_missing(access_.kubeconfig)) return true;
  return server_ == Server::kubelet &&
         (is_missing(access_.kubelet_authority) || is_missing(access_.kubelet_token_file));
}

std::shared_ptr<net::ApiClient> ServerLink::client() {
  const FileStamp kubeconfig = FileStamp::of(access_.kubeconfig);
  const std::scoped_lock lock(mutex_);
  // Credentials that were read stay good while their file is away.
  if (client_ && (kubeconfig == kubeconfig_ || !kubeconfig.exists())) return client_;
  client_ = std::make_shared<net::ApiClient>(server_ == Server::api ? access_.api() : *access_.kubelet_if_asked());
  kubeconfig_ = kubeconfig;
  if (is_cancelled_) client_->cancel();
  return client_;
}

void ServerLink::cancel() {
  const std::scoped_lock lock(mutex_);
  is_cancelled_ = true;
  if (client_) client_->cancel();
}

}  // namespace koord::hook
