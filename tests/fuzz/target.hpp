#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

/// A target takes any bytes. It returns if the parser read or refused them properly, and throws or crashes if not.
namespace koord::fuzz {

void cel(std::string_view bytes);
void cpu_list(std::string_view bytes);
void documents(std::string_view bytes);
void frames(std::string_view bytes);
void journal(std::string_view bytes);
void pod_annotations(std::string_view bytes);
void proc_files(std::string_view bytes);
void quantity(std::string_view bytes);
void selector(std::string_view bytes);

inline void require(bool holds, std::string_view property) {
  if (!holds) throw std::logic_error("does not hold: " + std::string(property));
}

}  // namespace koord::fuzz
