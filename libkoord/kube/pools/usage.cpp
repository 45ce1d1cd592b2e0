#include "kube/pools/usage.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "doc/input.hpp"
#include "doc/read.hpp"
#include "doc/stray_text.hpp"

namespace koord::kube {
namespace {

constexpr const char* how_to_get_usage =
    "give the output of kubectl top pods --all-namespaces --containers, or of kubectl get vpa --all-namespaces -o yaml";

std::vector<std::string_view> words_of(std::string_view line) {
  constexpr std::string_view spaces = " \t\r";
  std::vector<std::string_view> words;
  for (std::size_t begin = line.find_first_not_of(spaces); begin != std::string_view::npos;) {
    const std::size_t end = std::min(line.size(), line.find_first_of(spaces, begin));
    words.push_back(line.substr(begin, end - begin));
    begin = line.find_first_not_of(spaces, end);
  }
  return words;
}

bool is_heading(std::span<const std::string_view> words) { return std::ranges::count(words, "CPU(cores)") > 0; }

/// Without a heading, a table's first line has several words and nothing of YAML's or JSON's.
bool is_table(std::span<const std::string_view> lines) {
  for (const std::string_view line : lines) {
    const std::vector<std::string_view> words = words_of(line);
    if (words.empty() || words.front().starts_with('#')) continue;
    return words.size() >= 3 && line.find_first_of(":{[") == std::string_view::npos;
  }
  return false;
}

/// Such as a prompt that was pasted along, or the complaint of a kubectl that failed.
void refuse_stray_text(std::string_view line, const Place& place) {
  const std::string hint = doc::stray_text_hint(trim(line));
  if (!hint.empty()) throw Error::bad_input("is no usage", place, hint);
}

Quantity amount_in(std::string_view word, std::string_view column, const Place& place) {
  const std::optional<Quantity> amount = Quantity::parse(word);
  if (!amount || amount->is_negative())
    throw Error::bad_input(fmt::format("the {} of this line is not a quantity", column), place, how_to_get_usage);
  return *amount;
}

/// A row is [NAMESPACE] POD NAME CPU MEMORY, and --show-swap adds a column after those.
std::vector<ContainerUse> read_table(std::span<const std::string_view> lines, const std::string& file) {
  std::vector<ContainerUse> usage;
  std::size_t columns = 0, names = 0;
  bool is_before_sum = false;
  for (std::uint32_t at = 0; at < lines.size(); ++at) {
    const Place place{.file = file, .line = at + 1};
    const std::vector<std::string_view> words = words_of(lines[at]);
    if (words.empty() || words.front().starts_with('#')) continue;
    // --sum ends the table with a rule and a line of totals.
    const bool is_rule = words.front().starts_with("__");
    if (std::exchange(is_before_sum, is_rule) || is_rule) continue;
    if (is_heading(words)) {
      if (std::ranges::count(words, "POD") == 0) throw Error::bad_input("has no containers", place, how_to_get_usage);
      columns = words.size();
      names = std::ranges::find(words, "CPU(cores)") - words.begin();
      continue;
    }
    refuse_stray_text(lines[at], place);
    if (columns == 0) {
      columns = words.size();
      names = std::max<std::size_t>(2, columns) - 2;
    }
    if (words.size() != columns || names < 2 || names > 3 || columns < names + 2)
      throw Error::bad_input("is not a line of kubectl top pods --containers", place, how_to_get_usage);
    ContainerUse use{"Pod", std::string(names == 3 ? words[0] : ""), std::string(words[names - 2]),
                     std::string(words[names - 1])};
    use.amounts.set("cpu", amount_in(words[names], "cpu", place));
    use.amounts.set("memory", amount_in(words[names + 1], "memory", place));
    // Without a heading, POD NAME CPU MEMORY SWAP looks like NAMESPACE POD NAME CPU MEMORY.
    if (words[names].ends_with('i'))
      throw Error::bad_input("the cpu of this line has a unit of memory", place, "leave out --no-headers");
    // kubectl always writes a unit, so this line is cut short.
    if (!words[names + 1].ends_with('i') && !use.amounts["memory"].is_zero())
      throw Error::bad_input("the memory of this line has no unit such as Mi", place, "is the file cut short?");
    use.place = place;
    usage.push_back(std::move(use));
  }
  return usage;
}

void add_recommendations(const doc::Field& object, std::vector<ContainerUse>& usage, Notes& notes) {
  if (object.type() != doc::Type::object) throw Error::bad_input("is no usage", object.line_place(), how_to_get_usage);
  if (object["kind"].string("").ends_with("List")) {
    for (const doc::Field item : object["items"].items()) add_recommendations(item, usage, notes);
    return;
  }
  if (object["kind"].string("") != "VerticalPodAutoscaler")
    throw Error::bad_input("is no VerticalPodAutoscaler", object.line_place(), how_to_get_usage);
  const doc::Field target = object["spec"]["targetRef"];
  for (const doc::Field advice : object["status"]["recommendation"]["containerRecommendations"].items()) {
    ContainerUse use{std::string(target["kind"].string()),
                     std::string(object["metadata"]["namespace"].string("default")),
                     std::string(target["name"].string()), std::string(advice["containerName"].string())};
    for (const auto& [resource, amount] : ResourceList::decode(advice["target"], notes)) {
      if (resource == "cpu" || resource == "memory") use.amounts.set(resource, amount);
    }
    use.place = advice.line_place();
    usage.push_back(std::move(use));
  }
}

}  // namespace

std::vector<ContainerUse> read_usage(const std::string& file, Notes& notes) {
  doc::Input input = doc::Input::open(file);
  for (bool has_more = true; has_more;) has_more = input.extend();
  const std::vector<std::string_view> lines = split(input.window(), "\n");
  std::vector<ContainerUse> usage;
  if (is_table(lines)) {
    usage = read_table(lines, input.name());
  } else if (!lines.empty()) {
    const bool may_be_json = lines.front().find_first_of("{[") != std::string_view::npos;
    if (!may_be_json) refuse_stray_text(lines.front(), {.file = input.name(), .line = 1});
    doc::read_text_stream(input.window(), input.name(), {.on_document = [&](const doc::Field& object) {
                            add_recommendations(object, usage, notes);
                          }});
  }
  if (usage.empty())
    throw Error::bad_input("has no container's use or recommendation", {.file = file}, how_to_get_usage);
  return usage;
}

}  // namespace koord::kube
