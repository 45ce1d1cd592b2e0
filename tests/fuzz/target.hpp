#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "base/error.hpp"

/// A target takes any bytes. It returns if the parser read or refused them properly, and throws or crashes if not.
namespace koord::fuzz {

void cel(std::string_view bytes);
void cpu_list(std::string_view bytes);
void documents(std::string_view bytes);
void frames(std::string_view bytes);
void journal(std::string_view bytes);
void long_lists(std::string_view bytes);
void node_files(std::string_view bytes);
void pod_annotations(std::string_view bytes);
void proc_files(std::string_view bytes);
void quantity(std::string_view bytes);
void replies(std::string_view bytes);
void selector(std::string_view bytes);
void simulate_files(std::string_view bytes);
void traces(std::string_view bytes);

inline void require(bool holds, std::string_view property) {
  if (!holds) throw std::logic_error("does not hold: " + std::string(property));
}

/// An Error is a proper refusal. Any other exception is a finding.
template <typename Read>
void may_refuse(Read read) {
  try {
    read();
  } catch (const Error& error) {
    require(!error.message().empty(), "a refusal has a reason");
  }
}

/// For what we wrote ourselves, of which even a proper refusal is a finding.
template <typename Read>
void must_succeed(std::string_view property, Read read) {
  try {
    read();
  } catch (const Error& error) {
    require(false, std::string(property) + ": " + error.what());
  }
}

}  // namespace koord::fuzz
