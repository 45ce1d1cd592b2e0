#include "common/command.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <csignal>
#include <map>
#include <set>

#include "base/file_guard.hpp"
#include "base/log.hpp"
#include "base/output.hpp"
#include "base/text.hpp"
#include "common/help.hpp"

namespace koord::cli {

struct Command::Definitions {
  struct OutputFile {
    const std::string* path;
    const std::vector<std::string>* replaceable;
  };

  std::map<const CLI::App*, std::function<ExitCode()>> actions;
  std::map<const CLI::Option*, OutputFile> output_files;
  std::map<const CLI::App*, std::vector<std::string>> examples;
  std::set<const CLI::App*> with_own_manual_page;
  std::set<std::string> brief_groups;
};

Option Option::required() { return Option(option_->required()); }
Option Option::several() { return Option(option_->expected(1, -1)->allow_extra_args()); }
Option Option::excludes(Option other) { return Option(option_->excludes(other.option_)); }
Option Option::needs(Option other) { return Option(option_->needs(other.option_)); }
bool Option::given() const { return option_->count() > 0; }

Option Option::one_of(const std::vector<std::string>& words) {
  option_->type_name(join(words, "|"));
  return Option(option_->check([words](const std::string& word) {
    if (std::find(words.begin(), words.end(), word) != words.end()) return std::string();
    return fmt::format("\"{}\" is not one of {}", word, join(words, ", "));
  }));
}

Option Option::between(double least, double most) {
  return Option(option_->check([least, most](const std::string& word) {
    const std::optional<double> number = parse_real(word);
    if (!number || (*number >= least && *number <= most)) return std::string();
    return fmt::format("{} is not between {} and {}", word, least, most);
  }));
}

namespace {

Error empty_value(const std::string& option) {
  return Error::bad_input("the value is empty", {.field = option}, "give one, or leave the option out");
}

template <typename T, typename Parse>
CLI::Option* parsed_option(CLI::App& app, const std::string& names, const std::string& value_name, T& target,
                           const std::string& help, const std::string& shown_default, const char* wanted, Parse parse) {
  const auto store = [&target, names, wanted, parse](const std::string& word) {
    if (word.empty()) throw empty_value(names);
    const std::optional<T> value = parse(word);
    if (!value) throw CLI::ValidationError(names, fmt::format("\"{}\" is not {}", word, wanted));
    target = *value;
  };
  const std::string text = target == T{} ? help : fmt::format("{} (default: {})", help, shown_default);
  return app.add_option_function<std::string>(names, store, text)->type_name(value_name);
}

const CLI::App& last_named(const CLI::App& app) {
  return app.get_subcommands().empty() ? app : last_named(*app.get_subcommands().front());
}

std::string full_name(const CLI::App& app) {
  return app.get_parent() == nullptr ? app.get_name() : full_name(*app.get_parent()) + " " + app.get_name();
}

[[noreturn]] void refuse_unknown(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* subcommand : app.get_subcommands(nullptr)) names.push_back(subcommand->get_name());
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  // The value of an unknown option could be a password.
  const std::string name = word.substr(0, word.find('='));
  const std::string hint = did_you_mean(name, std::vector<std::string_view>(names.begin(), names.end()));
  throw Error::bad_input(fmt::format("unknown {} \"{}\"", word.starts_with('-') ? "option" : "argument", name), {},
                         hint.empty() ? fmt::format("see {} --help", full_name(app)) : hint);
}

ExitCode print(const std::string& text) {
  Output out = Output::to_stdout();
  out.write(text);
  out.finish();
  return ExitCode::good;
}

/// Empty for a flag.
std::string value_name_of(const CLI::Option& option) {
  return option.get_items_expected_max() == 0 ? "" : option.get_type_name();
}

Help::Entry help_entry(const CLI::Option& option) {
  if (!option.nonpositional()) return {option.get_type_name(), "", option.get_description()};
  std::vector<std::string> names;
  for (const std::string& name : option.get_snames()) names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) names.push_back("--" + name);
  return {join(names, ", "), value_name_of(option), option.get_description()};
}

std::string usage_of(const CLI::App& app) {
  std::string required, arguments;
  for (const CLI::Option* option : app.get_options()) {
    if (!option->nonpositional()) {
      const std::string name = option->get_type_name() + (option->get_allow_extra_args() ? "..." : "");
      arguments += option->get_required() ? " " + name : " [" + name + "]";
    } else if (option->get_required()) {
      required += fmt::format(" {} {}", option->get_name(), option->get_type_name());
    }
  }
  return fmt::format("{}{} [OPTIONS]{}", full_name(app), required, arguments);
}

std::string manual_page_of(const CLI::App& app, const Command::Definitions& definitions) {
  if (app.get_parent() != nullptr && !definitions.with_own_manual_page.contains(&app)) {
    return manual_page_of(*app.get_parent(), definitions);
  }
  return join(split(full_name(app), " "), "-");
}

/// CLI11's own help has a line for every rule between options, and differs from one of its releases to the next.
Help help_of(const CLI::App& app, const Command::Definitions& definitions) {
  Help help{.summary = app.get_description(), .manual_page = manual_page_of(app, definitions)};
  Help::Group commands{"Commands"};
  for (const CLI::App* subcommand : app.get_subcommands(nullptr)) {
    commands.entries.push_back({subcommand->get_name(), "", subcommand->get_description()});
  }
  if (definitions.actions.contains(&app)) help.usages.push_back(usage_of(app));
  if (!commands.entries.empty()) help.usages.push_back(full_name(app) + " COMMAND [OPTIONS]");
  help.groups = {commands, {"Options"}};
  for (const CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr()) continue;
    const std::string& title = option->get_group();
    if (std::ranges::count(help.groups, title, &Help::Group::title) == 0) {
      help.groups.push_back({title, definitions.brief_groups.contains(title)});
    }
    std::ranges::find(help.groups, title, &Help::Group::title)->entries.push_back(help_entry(*option));
  }
  std::ranges::find(help.groups, "Options", &Help::Group::title)->entries.push_back(help_entry(*app.get_help_ptr()));
  std::ranges::stable_partition(help.groups, std::not_fn(&Help::Group::is_brief));
  if (definitions.examples.contains(&app)) help.examples = definitions.examples.at(&app);
  return help;
}

/// For the shell completions: "NAME<tab>VALUE<tab>HELP" for each subcommand and option of the command that `words`
/// name.
std::string option_list(const CLI::App& app, std::span<char*> words) {
  std::string list;
  const auto add = [&](const std::string& name, const std::string& value, const std::string& help) {
    list += fmt::format("{}\t{}\t{}\n", name, value.empty() ? "-" : value, help.substr(0, help.find('\n')));
  };
  for (const CLI::App* subcommand : app.get_subcommands(nullptr)) {
    if (!words.empty() && subcommand->get_name() == words[0]) return option_list(*subcommand, words.subspan(1));
    add(subcommand->get_name(), "", subcommand->get_description());
  }
  for (const CLI::Option* option : app.get_options()) {
    const std::string value = value_name_of(*option);
    for (const std::string& name : option->get_snames()) add("-" + name, value, option->get_description());
    for (const std::string& name : option->get_lnames()) add("--" + name, value, option->get_description());
  }
  return list;
}

/// CLI11 would take the word after "--name=" for its value.
void refuse_bare_equals_signs(std::span<char*> words) {
  for (const std::string_view word : words) {
    if (word == "--") return;
    if (word.starts_with("--") && word.find('=') == word.size() - 1) {
      throw empty_value(std::string(word.substr(0, word.size() - 1)));
    }
  }
}

void guard_files(const CLI::App& app, const Command::Definitions& definitions) {
  for (const CLI::Option* option : app.get_options()) {
    if (const auto found = definitions.output_files.find(option); found != definitions.output_files.end()) {
      const auto [path, replaceable] = found->second;
      if (!path->empty()) file_guard::add_output(*path, replaceable ? *replaceable : std::vector<std::string>());
    }
  }
  for (const CLI::Option* option : app.get_options()) {
    const bool names_files = option->get_type_name() == "FILE" || option->get_type_name() == "PATH";
    if (!names_files || definitions.output_files.contains(option)) continue;
    for (const std::string& path : option->results()) file_guard::check_input(path);
  }
}

ExitCode parse_and_run(CLI::App& app, const Command::Definitions& definitions, int argc, char** argv) {
  char** const first_option = std::find_if(argv + 1, argv + argc, [](const char* word) { return *word == '-'; });
  if (first_option == argv + argc - 1 && std::string_view(*first_option) == "--list-options") {
    return print(option_list(app, {argv + 1, first_option}));
  }
  refuse_bare_equals_signs({argv + 1, argv + argc});
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return print(help_text(help_of(last_named(app), definitions)));
  } catch (const CLI::ParseError& error) {
    // A misspelt option is the cause of most other complaints, so it comes first.
    if (const auto extras = app.remaining(true); !extras.empty()) refuse_unknown(last_named(app), extras.front());
    throw Error::bad_input(error.what(), {}, fmt::format("see {} --help", full_name(last_named(app))));
  }
  const CLI::App& named = last_named(app);
  for (const CLI::App* outer = named.get_parent(); outer != nullptr; outer = outer->get_parent()) {
    for (const CLI::Option* option : outer->get_options()) {
      if (option->count() == 0 || !definitions.actions.contains(outer)) continue;
      throw Error::bad_input(fmt::format("{} must come after \"{}\"", option->get_name(), named.get_name()));
    }
  }
  if (const auto action = definitions.actions.find(&named); action != definitions.actions.end()) {
    guard_files(named, definitions);
    return action->second();
  }
  std::vector<std::string> names;
  for (const CLI::App* subcommand : named.get_subcommands(nullptr)) names.push_back(subcommand->get_name());
  throw Error::bad_input(fmt::format("{} needs one of: {}", full_name(named), join(names, ", ")));
}

}  // namespace

Command Command::group(const std::string& title) const {
  Command grouped = *this;
  grouped.group_ = title;
  return grouped;
}

Command Command::brief_group(const std::string& title) const {
  definitions_->brief_groups.insert(title);
  return group(title);
}

Option Command::in_group(CLI::Option* option) const { return Option(group_.empty() ? option : option->group(group_)); }

Option Command::flag(const std::string& names, bool& target, const std::string& help) {
  return in_group(app_->add_flag(names, target, help));
}

Option Command::option(const std::string& names, const std::string& value_name, std::string& target,
                       const std::string& help) {
  return in_group(parsed_option(*app_, names, value_name, target, help, target, "",
                                [](const std::string& word) { return std::optional(word); }));
}

Option Command::option(const std::string& names, const std::string& value_name, std::vector<std::string>& target,
                       const std::string& help) {
  // CLI11's own conversion would take "[a,b]" for a list.
  const bool is_positional = !names.starts_with('-');
  const auto store = [&target, names, is_positional](const CLI::results_t& words) {
    // The arguments of a command that is to be run may well be empty.
    if (!is_positional && std::ranges::count(words, "") > 0) throw empty_value(names);
    target = words;
    return true;
  };
  CLI::Option* option = app_->add_option(names, store, help)->type_name(value_name)->take_all();
  if (is_positional) option->expected(1, -1)->allow_extra_args();
  return in_group(option);
}

Option Command::option(const std::string& names, const std::string& value_name, std::int64_t& target,
                       const std::string& help) {
  return in_group(
      parsed_option(*app_, names, value_name, target, help, std::to_string(target), "a whole number", parse_integer));
}

Option Command::option(const std::string& names, const std::string& value_name, double& target,
                       const std::string& help) {
  return in_group(
      parsed_option(*app_, names, value_name, target, help, fmt::format("{}", target), "a number", parse_real));
}

Option Command::option(const std::string& names, const std::string& value_name, Duration& target,
                       const std::string& help) {
  return in_group(parsed_option(*app_, names, value_name, target, help, duration_text(target), "a duration such as 30s",
                                parse_duration));
}

Option Command::output_file(const std::string& names, std::string& target, const std::string& help,
                            const std::vector<std::string>* replaceable) {
  const Option added = option(names, "FILE", target, help);
  definitions_->output_files[app_->get_options().back()] = {&target, replaceable};
  return added;
}

Command Command::subcommand(const std::string& name, const std::string& summary) {
  app_->require_subcommand(0, 1);
  return {*app_->add_subcommand(name, summary), *definitions_};
}

void Command::examples(const std::vector<std::string>& lines) { definitions_->examples[app_] = lines; }

void Command::has_own_manual_page() { definitions_->with_own_manual_page.insert(app_); }

void Command::action(std::function<ExitCode()> run) { definitions_->actions[app_] = std::move(run); }

int run(int argc, char** argv, const std::string& name, const std::string& summary,
        const std::function<void(Command)>& define) {
  // A closed pipe or a file size limit then fails the write, which is reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    CLI::App app(summary, name);
    app.set_help_flag("-h,--help", "Print this help");
    Command::Definitions definitions;
    define(Command(app, definitions));
    return static_cast<int>(parse_and_run(app, definitions, argc, argv));
  } catch (const Error& error) {
    if (error.exit_code() == ExitCode::could_not_run) {
      log::error("{} [{}]", error.what(), error.code());
    } else {
      log::write(log::Level::error, error.what());
    }
    return static_cast<int>(error.exit_code());
  } catch (const std::bad_alloc&) {
    log::write(log::Level::error, "out of memory [out-of-memory]");
  } catch (const std::exception& error) {
    log::error("internal fault: {} [internal-fault]", error.what());
  }
  return static_cast<int>(ExitCode::could_not_run);
}

}  // namespace koord::cli
