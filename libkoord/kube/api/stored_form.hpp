#pragma once

#include <span>
#include <string>
#include <string_view>

#include "doc/value.hpp"

/// Compares parts of manifests as the API server would store them: defaults filled in, empty members dropped, amounts
/// in one form, and members in one order. It knows the types of a pod template. A field that it does not know, or that
/// is behind a feature gate, counts as written, since the cluster may store it. Nothing here throws: a value of a wrong
/// type is just another value.
namespace koord::kube {

struct StoredFormOptions {
  /// Labels and annotations with these keys are left out.
  std::span<const std::string_view> ignored_keys;
  /// Whether 1Gi differs from 1073741824. The API server keeps an amount's notation, and a controller that compares
  /// revisions byte for byte sees it.
  bool notation_matters = false;
};

/// A text that is equal for two values exactly if the stored values would be. It is not JSON. `value` is the member of
/// an object, as its key says which type it has. A value that is the same as none gives an empty text.
std::string stored_form(const doc::Value& value, const StoredFormOptions& options = {});

/// Whether a member of `holder`, whose own key is `parent`, says no more than its absence would.
bool is_stored_as_absent(const doc::Value& member, const doc::Value& holder, std::string_view parent);

/// What a live object may have that a manifest does not say, besides further members and further items of the lists
/// that a patch merges.
struct Leeway {
  /// Any list of objects may have further items, as a webhook adds them.
  bool longer_lists = false;
  /// The live object may lack members, as one from a snapshot does.
  bool missing_members = false;
};

/// Whether `live` has all that `applied` sets, so that patching it with `applied` would change nothing.
bool already_holds(const doc::Value& live, const doc::Value& applied, Leeway leeway = {});

}  // namespace koord::kube
