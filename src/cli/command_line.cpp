#include "cli/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/text.h"
#include "cli/fetched_input.h"
#include "exec/timings.h"

namespace proflens {
namespace {

// Taking the last of two values would ignore the first in silence.
CommandLine::Handler with_one_value(CommandLine::Handler on_value) {
  return [on_value = std::move(on_value),
          first = std::make_shared<std::optional<std::string>>()](const std::string& value) {
    if (!*first) {
      on_value(first->emplace(value));
    } else if (**first != value) {
      throw UsageError("takes one value, but was given '" + **first + "' and '" + value + "'");
    }
  };
}

}  // namespace

std::string examples_section(std::string_view examples) {
  std::string text = "\nExamples:\n";
  for (const std::string_view line : split(examples, '\n')) {
    if (!line.empty()) text.append("  ").append(line).append("\n");
  }
  return text;
}

struct CommandLine::Parser {
  CLI::App app;
  std::string examples;
  std::vector<std::string> arguments;
  std::string section = "Options";
  std::vector<std::function<void()>> checks;
  std::vector<std::function<void()>> fetches;
  std::vector<std::string>* trailing_command = nullptr;

  // perf gives a letter other meanings in some commands, which declare it before the shared flags.
  std::string without_taken_letter(const std::string& names) const {
    const bool is_taken =
        names.find(',') == 2 && app.get_option_no_throw(names.substr(0, 2)) != nullptr;
    return is_taken ? names.substr(3) : names;
  }

  // Of several long names, the one that was typed, or else the last.
  std::string name_for_errors(const std::string& names) const {
    for (const std::string_view name : split(names, ',')) {
      const auto is_typed = [&](std::string_view word) {
        return word.substr(0, word.find('=')) == name;
      };
      if (name.starts_with("--") && std::ranges::any_of(arguments, is_typed))
        return std::string(name);
    }
    return names.substr(names.rfind(',') + 1);
  }

  CLI::Option* add(const std::string& names, const std::string& value_name, Handler on_each,
                   const std::string& help) {
    const auto run = [name = name_for_errors(names),
                      on_each = std::move(on_each)](const CLI::results_t& values) {
      try {
        for (const std::string& value : values) on_each(value);
      } catch (const UsageError& error) {
        throw UsageError(name + ": " + error.what());
      }
      return true;
    };
    return app.add_option(without_taken_letter(names), CLI::callback_t(run), help)
        ->option_text(value_name)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->trigger_on_parse()
        ->group(section);
  }

  std::string help() const {
    std::string text = app.help();
    text.erase(text.find_last_not_of('\n') + 1).push_back('\n');
    return text.insert(text.find("\n\n") + 1, examples_section(examples));
  }

  [[noreturn]] void refuse(const std::string& word) const {
    if (!word.starts_with('-')) throw UsageError("unexpected argument '" + word + "'");
    std::vector<std::string> known;
    for (const CLI::Option* option : app.get_options()) {
      if (option->get_group().empty()) continue;
      for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
    }
    const std::string flag = word.substr(0, word.find('='));
    throw UsageError(flag + " is not supported" + suggestion(flag, known));
  }

  void take_trailing_command(std::vector<std::string>& words) const {
    auto word = words.begin();
    for (; word != words.end() && word->starts_with('-') && *word != "--"; ++word) {
      const CLI::Option* option = app.get_option_no_throw(*word);
      if (option != nullptr && option->get_items_expected_min() > 0 && word + 1 != words.end())
        ++word;
    }
    trailing_command->assign(word != words.end() && *word == "--" ? word + 1 : word, words.end());
    words.erase(word, words.end());
  }

  // pprof's `-nodecount=3` would otherwise be read as `-n odecount=3`.
  void refuse_long_flags_with_one_dash(const std::vector<std::string>& words) const {
    for (size_t at = 0; at < words.size() && words[at] != "--"; ++at) {
      if (!words[at].starts_with('-')) continue;
      const std::string flag = words[at].substr(0, words[at].find('='));
      if (const CLI::Option* option = app.get_option_no_throw(words[at])) {
        if (option->get_items_expected_min() > 0) ++at;  // its value, as in `-F -time`
      } else if (flag.size() > 2 && app.get_option_no_throw('-' + flag) != nullptr) {
        refuse(flag);
      }
    }
  }
};

CommandLine::CommandLine(const std::string& name, const std::string& summary,
                         const std::string& examples, std::vector<std::string> arguments)
    : parser_(std::make_unique<Parser>()) {
  parser_->arguments = std::move(arguments);
  parser_->app.name(name)->description(summary)->allow_extras();
  parser_->examples = examples;
  parser_->app.get_formatter()->column_width(34);  // packaging/help_text.py reads this layout
}

CommandLine::~CommandLine() = default;

const std::vector<std::string>& CommandLine::arguments() const { return parser_->arguments; }

void CommandLine::section(std::string heading) { parser_->section = std::move(heading); }

void CommandLine::flag(const std::string& names, bool& value, const std::string& help) {
  std::string turn_on;
  std::string turn_off;
  for (const std::string_view name : split(names, ',')) {
    std::string& list = name.starts_with('!') ? turn_off : turn_on;
    list.append(list.empty() ? "" : ",").append(name.substr(name.starts_with('!') ? 1 : 0));
  }
  if (!turn_on.empty()) flag(turn_on, [&value] { value = true; }, help);
  if (!turn_off.empty()) {
    flag(turn_off, [&value] { value = false; }, turn_on.empty() ? help : "The opposite");
  }
}

void CommandLine::flag(const std::string& names, std::function<void()> on_each,
                       const std::string& help) {
  parser_->app.add_flag_callback(names, std::move(on_each), help)
      ->disable_flag_override()
      ->trigger_on_parse()
      ->group(parser_->section);
}

void CommandLine::option(const std::string& names, const std::string& value_name, Handler on_value,
                         const std::string& help) {
  parser_->add(names, value_name, with_one_value(std::move(on_value)), help);
}

void CommandLine::repeatable(const std::string& names, const std::string& value_name,
                             Handler on_each, const std::string& help) {
  parser_->add(names, value_name, std::move(on_each), help);
}

void CommandLine::list(const std::string& names, const std::string& value_name,
                       std::vector<std::string>& values, const std::string& help) {
  const auto append = [&values](const std::string& value) { values.push_back(value); };
  parser_->add(names, value_name + "...", append, help)->expected(1, -1)->allow_extra_args();
}

void CommandLine::optional_value(const std::string& names, const std::string& value_name,
                                 Handler on_value, const std::string& help) {
  parser_->add(names, "[" + value_name + "]", with_one_value(std::move(on_value)), help)
      ->expected(0, 1);
}

void CommandLine::positional(const std::string& name, std::string& value, const std::string& help) {
  parser_->app.add_option(name, value, help)->type_name("");
}

void CommandLine::positional(const std::string& name, std::vector<std::string>& values,
                             const std::string& help) {
  parser_->app.add_option(name, values, help)->type_name("");
}

void CommandLine::trailing_command(const std::string& name, std::vector<std::string>& words,
                                   const std::string& help) {
  positional(name, words, help);
  parser_->trailing_command = &words;
}

void CommandLine::allow_url(std::string& input) {
  parser_->fetches.emplace_back([&input] { fetch_if_url(input); });
}

void CommandLine::allow_url(std::vector<std::string>& inputs) {
  parser_->fetches.emplace_back([&inputs] { std::ranges::for_each(inputs, fetch_if_url); });
}

void CommandLine::after_parse(std::function<void()> check) {
  parser_->checks.push_back(std::move(check));
}

void CommandLine::parse() {
  section("Options");
  flag("--timings", start_timings, "Print the time that each pass took");
  std::vector<std::string> words = parser_->arguments;
  if (parser_->trailing_command != nullptr) parser_->take_trailing_command(words);
  parser_->refuse_long_flags_with_one_dash(words);
  try {
    parser_->app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    throw HelpRequest{parser_->help()};
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  for (const std::string& word : parser_->app.remaining()) {
    if (word != "--") parser_->refuse(word);
  }
  for (const auto& check : parser_->checks) check();
  for (const auto& fetch : parser_->fetches) fetch();
}

void CommandLine::store(const std::string& text, double& value) {
  const auto number = parse_decimal(text);
  if (!number) throw UsageError("'" + text + "' is not a number");
  value = *number;
}

}  // namespace proflens
