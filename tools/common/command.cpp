#include "common/command.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <csignal>
#include <map>

#include "base/file_guard.hpp"
#include "base/log.hpp"
#include "base/output.hpp"
#include "base/text.hpp"

namespace koord::cli {

struct Command::Actions {
  struct OutputFile {
    const std::string* path;
    const std::vector<std::string>* replaceable;
  };

  std::map<const CLI::App*, std::function<ExitCode()>> of_commands;
  std::map<const CLI::Option*, OutputFile> output_files;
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
Option parsed_option(CLI::App& app, const std::string& names, const std::string& value_name, T& target,
                     const std::string& help, const std::string& shown_default, const char* wanted, Parse parse) {
  const auto store = [&target, names, wanted, parse](const std::string& word) {
    if (word.empty()) throw empty_value(names);
    const std::optional<T> value = parse(word);
    if (!value) throw CLI::ValidationError(names, fmt::format("\"{}\" is not {}", word, wanted));
    target = *value;
  };
  const std::string text = target == T{} ? help : fmt::format("{} (default: {})", help, shown_default);
  return Option(app.add_option_function<std::string>(names, store, text)->type_name(value_name));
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
    const std::string value = option->get_items_expected_max() == 0 ? "" : option->get_type_name();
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

void guard_files(const CLI::App& app, const Command::Actions& actions) {
  for (const CLI::Option* option : app.get_options()) {
    if (const auto found = actions.output_files.find(option); found != actions.output_files.end()) {
      const auto [path, replaceable] = found->second;
      if (!path->empty()) file_guard::add_output(*path, replaceable ? *replaceable : std::vector<std::string>());
    }
  }
  for (const CLI::Option* option : app.get_options()) {
    const bool names_files = option->get_type_name() == "FILE" || option->get_type_name() == "PATH";
    if (!names_files || actions.output_files.contains(option)) continue;
    for (const std::string& path : option->results()) file_guard::check_input(path);
  }
}

ExitCode parse_and_run(CLI::App& app, const Command::Actions& actions, int argc, char** argv) {
  char** const first_option = std::find_if(argv + 1, argv + argc, [](const char* word) { return *word == '-'; });
  if (first_option == argv + argc - 1 && std::string_view(*first_option) == "--list-options") {
    return print(option_list(app, {argv + 1, first_option}));
  }
  refuse_bare_equals_signs({argv + 1, argv + argc});
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    const CLI::App& named = last_named(app);
    return print(named.help(named.get_parent() == nullptr ? "" : full_name(*named.get_parent())));
  } catch (const CLI::ParseError& error) {
    // A misspelt option is the cause of most other complaints, so it comes first.
    if (const auto extras = app.remaining(true); !extras.empty()) refuse_unknown(last_named(app), extras.front());
    throw Error::bad_input(error.what(), {}, fmt::format("see {} --help", full_name(last_named(app))));
  }
  const CLI::App& named = last_named(app);
  for (const CLI::App* outer = named.get_parent(); outer != nullptr; outer = outer->get_parent()) {
    for (const CLI::Option* option : outer->get_options()) {
      if (option->count() == 0 || !actions.of_commands.contains(outer)) continue;
      throw Error::bad_input(fmt::format("{} must come after \"{}\"", option->get_name(), named.get_name()));
    }
  }
  if (const auto action = actions.of_commands.find(&named); action != actions.of_commands.end()) {
    guard_files(named, actions);
    return action->second();
  }
  std::vector<std::string> names;
  for (const CLI::App* subcommand : named.get_subcommands(nullptr)) names.push_back(subcommand->get_name());
  throw Error::bad_input(fmt::format("{} needs one of: {}", full_name(named), join(names, ", ")));
}

}  // namespace

Option Command::flag(const std::string& names, bool& target, const std::string& help) {
  return Option(app_->add_flag(names, target, help));
}

Option Command::option(const std::string& names, const std::string& value_name, std::string& target,
                       const std::string& help) {
  return parsed_option(*app_, names, value_name, target, help, target, "",
                       [](const std::string& word) { return std::optional(word); });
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
  return Option(option);
}

Option Command::option(const std::string& names, const std::string& value_name, std::int64_t& target,
                       const std::string& help) {
  return parsed_option(*app_, names, value_name, target, help, std::to_string(target), "a whole number", parse_integer);
}

Option Command::option(const std::string& names, const std::string& value_name, double& target,
                       const std::string& help) {
  return parsed_option(*app_, names, value_name, target, help, fmt::format("{}", target), "a number", parse_real);
}

Option Command::option(const std::string& names, const std::string& value_name, Duration& target,
                       const std::string& help) {
  return parsed_option(*app_, names, value_name, target, help, duration_text(target), "a duration such as 30s",
                       parse_duration);
}

Option Command::output_file(const std::string& names, std::string& target, const std::string& help,
                            const std::vector<std::string>* replaceable) {
  const Option added = option(names, "FILE", target, help);
  actions_->output_files[app_->get_options().back()] = {&target, replaceable};
  return added;
}

Command Command::subcommand(const std::string& name, const std::string& summary) {
  app_->require_subcommand(0, 1);
  return {*app_->add_subcommand(name, summary)->footer(""), *actions_};
}

void Command::footer(const std::string& text) { app_->footer(text); }

void Command::action(std::function<ExitCode()> run) { actions_->of_commands[app_] = std::move(run); }

int run(int argc, char** argv, const std::string& name, const std::string& summary,
        const std::function<void(Command)>& define) {
  // A closed pipe or a file size limit then fails the write, which is reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    CLI::App app(summary, name);
    app.get_formatter()->column_width(34);
    Command::Actions actions;
    define(Command(app, actions));
    return static_cast<int>(parse_and_run(app, actions, argc, argv));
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
