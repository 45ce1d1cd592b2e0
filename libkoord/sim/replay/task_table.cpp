#include "sim/replay/task_table.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "kube/api/resource_names.hpp"
#include "kube/controllers/size_limits.hpp"
#include "sim/replay/csv.hpp"

namespace koord::sim {
namespace {

enum class Column {
  name,
  ns,
  arrival,
  duration,
  start,
  end,
  priority,
  priority_class,
  scheduler,
  nodes,
  labels,
  request
};

struct Heading {
  std::string_view text;
  Column column;
  /// For a request: its resource, and the unit of its numbers.
  std::string_view resource = {}, unit = {};
};

/// Those after the gap are the ones of Alibaba's GPU traces.
constexpr Heading known_headings[] = {
    {"name", Column::name},
    {"namespace", Column::ns},
    {"arrival", Column::arrival},
    {"duration", Column::duration},
    {"start", Column::start},
    {"end", Column::end},
    {"priority", Column::priority},
    {"priority_class", Column::priority_class},
    {"scheduler", Column::scheduler},
    {"node_selector", Column::nodes},
    {"labels", Column::labels},
    {"cpu", Column::request, "cpu"},
    {"memory", Column::request, "memory"},
    {"gpu", Column::request, "nvidia.com/gpu"},
    {"ephemeral_storage", Column::request, "ephemeral-storage"},
    {"runs_for", Column::duration},

    {"creation_time", Column::arrival},
    {"scheduled_time", Column::start},
    {"deletion_time", Column::end},
    {"cpu_milli", Column::request, "cpu", "m"},
    {"memory_mib", Column::request, "memory", "Mi"},
    {"num_gpu", Column::request, "nvidia.com/gpu"},
};

std::string as_heading(std::string_view written) {
  std::string text = ascii_lower_case(written);
  std::ranges::replace_if(text, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
  return text;
}

bool names_the_arrival(std::string_view written) {
  const Heading* known = std::ranges::find(known_headings, as_heading(written), &Heading::text);
  return known != std::end(known_headings) && known->column == Column::arrival;
}

/// A spreadsheet counts days since 1900, and saves that number for a date whose cell has lost its format. These are the
/// years from 2000 to 2049.
bool may_count_days(std::string_view cell, const CellTime& time) {
  const bool is_bare_number = cell.find_first_not_of("0123456789.,") == std::string_view::npos;
  return is_bare_number && time.time >= std::chrono::seconds(36526) && time.time < std::chrono::seconds(54789);
}

/// As "a=b,c=d".
void write_labels(doc::Writer& out, std::string_view key, std::string_view text) {
  out.key(key).begin_object();
  for (const std::string_view pair : split(text, ",")) {
    const std::vector<std::string_view> parts = split(pair, "=");
    if (parts.size() != 2 || !kube::is_label_key(trim(parts[0])) || !kube::is_label_value(trim(parts[1])))
      throw Error::bad_input("must be labels, as in team=a,tier=batch");
    out.member(trim(parts[0]), trim(parts[1]));
  }
  out.end();
}

class TaskTable {
 public:
  TaskTable(std::string_view text, const std::string& file, std::string_view ns, kube::Inventory& inventory)
      : csv_(text, file), file_(file), default_namespace_(ns), inventory_(inventory) {}

  std::vector<Task> read() {
    read_headings();
    std::vector<Task> tasks;
    bool may_all_count_days = true;
    std::optional<Place> first_fraction, row_of_totals;
    while (csv_.read_row(cells_)) {
      check_row_length();
      const bool has_totals = is_one_of(as_heading(cells_.front()), {"total", "totals", "grand_total", "sum"});
      row_of_totals = has_totals ? std::optional(place_of()) : std::nullopt;
      tasks.push_back(read_task());
      if (tasks.back().arrival.is_date != tasks.front().arrival.is_date)
        fail(Column::arrival, "mixes dates with times since the start of the trace");
      const CellTime& arrival = tasks.back().arrival;
      may_all_count_days = may_all_count_days && may_count_days(cell(Column::arrival), arrival);
      if (!first_fraction && arrival.time % std::chrono::seconds(1) != Duration::zero())
        first_fraction = place_of(headings_[find(Column::arrival)->position]);
    }
    if (row_of_totals)
      throw Error::bad_input("looks like a row of totals", *row_of_totals, "delete it, or rename the task");
    if (may_all_count_days && first_fraction) {
      throw Error::bad_input("could be seconds, or a spreadsheet's count of days", *first_fraction,
                             "format the column as yyyy-mm-dd hh:mm:ss, or write seconds as in 46083.5s");
    }
    if (tasks.empty()) throw Error::bad_input("has no task below the names of its columns", {.file = file_});
    return tasks;
  }

 private:
  struct Field {
    Heading heading;
    std::size_t position;
  };

  Place place_of(std::string_view field = {}) const {
    return {file_, csv_.line(), fmt::format("row {}", csv_.row()), std::string(field)};
  }
  const Field* find(Column column) const {
    const auto found = std::ranges::find(fields_, column, [](const Field& field) { return field.heading.column; });
    return found != fields_.end() ? &*found : nullptr;
  }
  /// Empty if the file has no such column.
  std::string_view cell(Column column) const {
    const Field* field = find(column);
    return field != nullptr ? std::string_view(cells_[field->position]) : std::string_view();
  }
  [[noreturn]] void fail(Column column, std::string message, std::string hint = {}) const {
    throw Error::bad_input(std::move(message), place_of(headings_[find(column)->position]), std::move(hint));
  }

  /// Calls `parse` with the cell's text, and gives its fault the cell's place.
  template <typename Parse>
  auto parsed(const Field& field, Parse parse) const try {
    return parse(cells_[field.position]);
  } catch (const Error& error) {
    throw error.within(place_of(headings_[field.position]));
  }

  std::optional<Heading> heading_named(const std::string& written) const {
    if (kube::is_extended_resource(written) && kube::is_label_key(written))
      return Heading{written, Column::request, written};
    const std::string text = as_heading(written);
    if (const Heading* known = std::ranges::find(known_headings, text, &Heading::text);
        known != std::end(known_headings))
      return *known;
    // Alibaba's share of a card, for which the task gets a whole one here.
    if (text == "gpu_milli") return std::nullopt;
    std::vector<std::string_view> names;
    for (const Heading& heading : known_headings) names.push_back(heading.text);
    // A slip in a short word is as likely to be a column of the user's own.
    const std::string hint = text.size() > 3 ? did_you_mean(text, names) : "";
    if (!hint.empty()) throw Error::bad_input("is no column of a trace", place_of(printable(written)), hint);
    return std::nullopt;
  }

  /// A sheet may have a title and remarks above its table. If no row names the arrival, the first is the one at fault.
  void skip_to_headings() {
    constexpr std::uint32_t last_row_for_headings = 20;
    if (!csv_.read_row(headings_)) throw Error::bad_input("is empty", {.file = file_});
    CsvReader ahead = csv_;
    std::vector<std::string> row = headings_;
    while (std::ranges::none_of(row, names_the_arrival)) {
      if (ahead.row() >= last_row_for_headings || !ahead.read_row(row)) return;
    }
    csv_ = std::move(ahead);
    headings_ = std::move(row);
  }

  void read_headings() {
    skip_to_headings();
    constexpr std::size_t most_columns = 1000;
    while (headings_.back().empty()) headings_.pop_back();
    if (headings_.size() > most_columns)
      throw Error::bad_input(fmt::format("passes the limit of {} columns", most_columns), place_of());
    std::vector<std::string> unknown;
    for (std::size_t at = 0; at < headings_.size(); ++at) {
      const std::optional<Heading> heading = heading_named(headings_[at]);
      if (!heading) {
        if (!headings_[at].empty()) unknown.push_back(printable(headings_[at]));
        continue;
      }
      for (const Field& earlier : fields_) {
        if (earlier.heading.column == heading->column && earlier.heading.resource == heading->resource)
          throw Error::bad_input("says the same as the column " + headings_[earlier.position], place_of(headings_[at]));
      }
      fields_.push_back({*heading, at});
    }
    const auto demand = [&](bool is_there, std::string_view what) {
      if (is_there) return;
      throw Error::bad_input(fmt::format("has no column {}", what), place_of(),
                             "the first row names the columns, as in name,arrival,duration,cpu,memory");
    };
    demand(find(Column::arrival) != nullptr, "arrival");
    demand(find(Column::duration) != nullptr || find(Column::end) != nullptr, "duration, and no column end");
    demand(find(Column::request) != nullptr, "with a request, such as cpu");
    if (!unknown.empty())
      inventory_.notes.warn("trace-columns-ignored", {.file = file_},
                            "these columns are not read: " + some_of(unknown, 8));
  }

  void check_row_length() {
    while (cells_.size() > headings_.size() && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() == headings_.size()) return;
    throw Error::bad_input(
        fmt::format("has {}, and there are {}", counted(cells_.size(), "cell"), counted(headings_.size(), "column")),
        place_of(), cells_.size() < headings_.size() ? "is the file cut short?" : "put a cell with a comma in quotes");
  }

  std::optional<CellTime> time_at(Column column) const {
    if (cell(column).empty()) return std::nullopt;
    return parsed(*find(column), [&](std::string_view text) { return time_in_cell(text, csv_.separator()); });
  }

  void check_order(const CellTime& earlier, std::string_view its_name, const CellTime& later, Column column) const {
    if (earlier.is_date != later.is_date) fail(column, "mixes dates with times since the start of the trace");
    if (later.time < earlier.time) fail(column, fmt::format("is before the task's {}", its_name));
  }

  Task read_task() {
    const std::optional<CellTime> arrival = time_at(Column::arrival), start = time_at(Column::start),
                                  end = time_at(Column::end);
    if (!arrival) fail(Column::arrival, "is empty");
    if (start) check_order(*arrival, "arrival", *start, Column::start);
    if (end) check_order(start.value_or(*arrival), start ? "start" : "arrival", *end, Column::end);
    Task task{.arrival = *arrival};
    if (!cell(Column::duration).empty()) {
      task.runs_for = parsed(*find(Column::duration),
                             [&](std::string_view text) { return duration_in_cell(text, csv_.separator()); });
    } else if (end && !start && find(Column::start) != nullptr) {
      task.deleted = end;
    } else if (end) {
      task.runs_for = end->time - start.value_or(*arrival).time;
      if (*task.runs_for > longest_task) fail(Column::end, "passes the limit of ten years for a task");
    }
    task.order = add_pod();
    return task;
  }

  std::string request_in(const Heading& heading, std::string_view text) const {
    std::string written = with_decimal_point(text, csv_.separator());
    // A quantity cannot have both an exponent and a unit.
    const bool has_exponent = written.find_first_of("eE") != std::string::npos;
    if (const std::optional<double> number = parse_real(written); number && has_exponent && !heading.unit.empty())
      written = fmt::format("{:f}", *number);
    written += heading.unit;
    const std::optional<Quantity> amount = Quantity::parse(written);
    if (!amount) throw Error::bad_input("is no quantity", {}, "write it as Kubernetes does, as in 2, 500m or 4Gi");
    if (amount->is_negative()) throw Error::bad_input("is negative");
    if (kube::is_extended_resource(heading.resource) && !amount->is_whole())
      throw Error::bad_input("must be a whole number", {}, "for a part of a GPU, give percent as koordinator.sh/gpu");
    const bool counts_bytes = is_one_of(heading.resource, {"memory", "ephemeral-storage"});
    if (counts_bytes && heading.unit.empty() && !amount->is_zero() && amount->units() < (1 << 20))
      throw Error::bad_input("is less than 1Mi, as it counts bytes", {}, "give it a unit, as in 4Gi");
    return written;
  }

  void write_requests(doc::Writer& out) const {
    std::vector<std::pair<std::string_view, std::string>> requests;
    for (const Field& field : fields_) {
      if (field.heading.column != Column::request || cells_[field.position].empty()) continue;
      requests.emplace_back(field.heading.resource,
                            parsed(field, [&](std::string_view text) { return request_in(field.heading, text); }));
    }
    std::erase_if(requests, [](const auto& request) { return Quantity::parse(request.second)->is_zero(); });
    out.key("resources").begin_object().key("requests").begin_object();
    for (const auto& [resource, amount] : requests) out.member(resource, amount);
    out.end().key("limits").begin_object();
    for (const auto& [resource, amount] : requests) {
      if (kube::is_extended_resource(resource)) out.member(resource, amount);
    }
    out.end().end();
  }

  /// A pod cannot have a priority without a class.
  std::string priority_class() {
    const std::string_view named = cell(Column::priority_class), number = cell(Column::priority);
    if (number.empty()) return std::string(named);
    if (!named.empty()) fail(Column::priority, "cannot be given together with a priority class");
    constexpr std::int64_t highest = 1'000'000'000;
    const std::optional<std::int64_t> value =
        parse_integer(number.ends_with(".0") ? number.substr(0, number.size() - 2) : number);
    if (!value || *value < INT32_MIN || *value > highest)
      fail(Column::priority, "must be a whole number of at most 1000000000", "a class's name goes in priority_class");
    std::string name = fmt::format("trace-priority-{}{}", *value < 0 ? "minus-" : "", std::abs(*value));
    if (inventory_.priority_classes.find(name) == nullptr)
      inventory_.priority_classes.add({.meta = {.name = name}, .value = static_cast<std::int32_t>(*value)});
    return name;
  }

  void write_pod(doc::Writer& out) {
    const auto write_labels_of = [&](Column column, std::string_view key) {
      if (!cell(column).empty()) parsed(*find(column), [&](std::string_view text) { write_labels(out, key, text); });
    };
    const std::string_view ns = cell(Column::ns).empty() ? default_namespace_ : cell(Column::ns);
    if (!kube::follows(kube::NameRule::dns_label, ns))
      fail(Column::ns, fmt::format("must be {}", kube::demand_of(kube::NameRule::dns_label)));
    out.begin_object().member("apiVersion", "v1").member("kind", "Pod");
    out.key("metadata").begin_object().member("name", "task").member("namespace", ns);
    write_labels_of(Column::labels, "labels");
    out.end().key("spec").begin_object().member("restartPolicy", "Never");
    if (const std::string name = priority_class(); !name.empty()) out.member("priorityClassName", name);
    if (!cell(Column::scheduler).empty()) out.member("schedulerName", cell(Column::scheduler));
    write_labels_of(Column::nodes, "nodeSelector");
    out.key("containers").begin_array().begin_object().member("name", "task").member("image", "task");
    write_requests(out);
    out.end().end().end().end();
  }

  /// Rows that differ only in their names and times share one.
  const kube::Pod& model() {
    std::string key;
    for (const Field& field : fields_) {
      using enum Column;
      const Column column = field.heading.column;
      if (column == name || column == arrival || column == duration || column == start || column == end) continue;
      key += fmt::format("{}:", cells_[field.position].size());
      key += cells_[field.position];
    }
    if (const auto known = models_.find(key); known != models_.end()) return known->second;
    const std::string manifest = doc::json_text([&](doc::Writer& out) { write_pod(out); });
    try {
      const doc::Document document = doc::parse_json(manifest, file_);
      kube::Pod pod = kube::Pod::decode(document.root(), inventory_.specs, inventory_.notes);
      pod.meta.document = document;
      return models_.emplace(std::move(key), std::move(pod)).first->second;
    } catch (const Error& error) {
      throw Error::bad_input(error.message(), place_of(error.place().field), error.hint());
    }
  }

  std::uint32_t add_pod() {
    if (inventory_.pods.size() >= kube::most_pods)
      throw Error::bad_input(fmt::format("takes the input past the limit of {} pods", kube::most_pods), place_of());
    kube::Pod pod = model();
    kube::Meta& meta = pod.meta;
    meta.name = cell(Column::name).empty() ? fmt::format("row-{}", csv_.row()) : std::string(cell(Column::name));
    if (meta.name.find('/') != std::string::npos) fail(Column::name, "may not contain a slash");
    if (std::ranges::any_of(meta.name, [](unsigned char letter) { return letter < ' '; }))
      fail(Column::name, "may not contain a line break, a tab or another control character");
    if (const kube::Pod* earlier = inventory_.pods.find(meta.ns, meta.name)) {
      const kube::Source& source = earlier->meta.source;
      throw Error::bad_input(
          fmt::format("has the name of the pod at {}:{}", source.file != nullptr ? *source.file : "", source.line),
          place_of(), "leave out the column of names, and each task is named after its row");
    }
    ++inventory_.objects_read;
    meta.source.line = csv_.line();
    meta.source.order = inventory_.objects_read;
    inventory_.pods.add(std::move(pod));
    return inventory_.objects_read;
  }

  CsvReader csv_;
  const std::string& file_;
  std::string_view default_namespace_;
  kube::Inventory& inventory_;
  std::vector<std::string> headings_, cells_;
  std::vector<Field> fields_;
  std::unordered_map<std::string, kube::Pod> models_;
};

}  // namespace

std::vector<Task> add_tasks(std::string_view text, const std::string& file, std::string_view default_namespace,
                            kube::Inventory& inventory) {
  return TaskTable(text, file, default_namespace, inventory).read();
}

}  // namespace koord::sim
