#pragma once

#include <memory>
#include <string>

#include "doc/value.hpp"

namespace koord::doc {

/// Turns the text of one JSON value into a tree, reusing its memory from call to call.
class JsonParser {
 public:
  JsonParser(std::string file, std::string_view unwanted_key);
  ~JsonParser();

  /// `text` must be followed by Input::padding readable bytes. The tree points into it, and lasts until the next call.
  Value parse(std::string_view text, std::uint32_t first_line);

 private:
  class Builder;
  std::unique_ptr<Builder> builder_;
};

}  // namespace koord::doc
