#pragma once

#include <span>

#include "doc/field.hpp"

/// Directories of dumps, such as a support bundle of troubleshoot.sh, have files that hold no objects.
namespace koord::kube {

/// Whether a directory with these files is, or holds, such a bundle.
bool is_a_support_bundle(std::span<const std::string> files);

/// Whether a document in a directory is plainly neither objects nor a slip for them.
bool is_about_something_else(const doc::Field& document, bool is_in_a_bundle);

/// The resource that a bundle's file says could not be listed, or nothing.
std::string resource_with_errors(std::string_view file);

}  // namespace koord::kube
