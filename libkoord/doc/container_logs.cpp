#include "doc/container_logs.hpp"

#include "base/text.hpp"

namespace koord::doc {

void skip_container_log(Input& input) {
  const std::uint32_t first_line = input.line();
  const auto read_more = [&] {
    if (!input.extend()) input.fail("a container's log has no END line", first_line, "is the file cut short?");
  };
  while (input.window().find('\n') == std::string_view::npos) read_more();
  const std::string_view names = input.window().substr(0, input.window().find('\n')).substr(start_of_log.size());
  // A log may hold anything, and its last line need not end.
  const std::string end_of_log = "==== END logs for container " + std::string(trim(names));
  while (input.window().find(end_of_log) == std::string_view::npos) {
    input.consume(input.window().size() - std::min(input.window().size(), end_of_log.size()));
    read_more();
  }
  input.consume(input.window().find(end_of_log) + end_of_log.size());
}

}  // namespace koord::doc
