#include "cli/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <numeric>

namespace proflens {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const size_t replace = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replace, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

struct CommandLine::Parser {
  CLI::App app;
  std::string section = "Options";
  std::vector<std::function<void()>> checks;

  CLI::Option* add(const std::string& names, const std::string& value_name, Handler on_each,
                   const std::string& help) {
    const auto run = [name = names.substr(names.rfind(',') + 1),
                      on_each = std::move(on_each)](const CLI::results_t& values) {
      try {
        for (const std::string& value : values) on_each(value);
      } catch (const UsageError& error) {
        throw UsageError(name + ": " + error.what());
      }
      return true;
    };
    return app.add_option(names, CLI::callback_t(run), help)
        ->option_text(value_name)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->trigger_on_parse()
        ->group(section);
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
};

CommandLine::CommandLine(const std::string& name, const std::string& summary,
                         const std::string& example, std::vector<std::string> arguments)
    : parser_(std::make_unique<Parser>()), arguments_(std::move(arguments)) {
  parser_->app.name(name)->description(summary)->footer("Example:\n  " + example)->allow_extras();
  parser_->app.get_formatter()->column_width(34);
}

CommandLine::~CommandLine() = default;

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

void CommandLine::option(const std::string& names, const std::string& value_name, Handler on_each,
                         const std::string& help) {
  parser_->add(names, value_name, std::move(on_each), help);
}

void CommandLine::list(const std::string& names, const std::string& value_name,
                       std::vector<std::string>& values, const std::string& help) {
  const auto append = [&values](const std::string& value) { values.push_back(value); };
  parser_->add(names, value_name + "...", append, help)->expected(1, -1)->allow_extra_args();
}

void CommandLine::optional_value(const std::string& names, const std::string& value_name,
                                 Handler on_each, const std::string& help) {
  parser_->add(names, "[" + value_name + "]", std::move(on_each), help)->expected(0, 1);
}

void CommandLine::positional(const std::string& name, std::string& value, const std::string& help) {
  parser_->app.add_option(name, value, help)->type_name("");
}

void CommandLine::positional(const std::string& name, std::vector<std::string>& values,
                             const std::string& help) {
  parser_->app.add_option(name, values, help)->type_name("");
}

void CommandLine::after_parse(std::function<void()> check) {
  parser_->checks.push_back(std::move(check));
}

void CommandLine::parse() {
  try {
    parser_->app.parse(std::vector<std::string>(arguments_.rbegin(), arguments_.rend()));
  } catch (const CLI::CallForHelp&) {
    throw HelpRequest{parser_->app.help()};
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  for (const std::string& word : parser_->app.remaining()) {
    if (word != "--") parser_->refuse(word);
  }
  for (const auto& check : parser_->checks) check();
}

void CommandLine::store(const std::string& text, double& value) {
  const auto number = parse_decimal(text);
  if (!number) throw UsageError("'" + text + "' is not a number");
  value = *number;
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& known) {
  const auto distance = [&](const std::string& word) { return edit_distance(typed, word); };
  const auto closest = std::ranges::min_element(known, {}, distance);
  if (closest == known.end() || distance(*closest) > std::min<size_t>(2, typed.size() / 2)) {
    return "";
  }
  return "; did you mean " + *closest + "?";
}

}  // namespace proflens
