#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace proflens {

// Thrown by CommandLine::parse() for --help.
struct HelpRequest {
  std::string text;
};

// The section with which every --help opens, below its summary and usage.
std::string examples_section(std::string_view examples);

// A command's flags. This is the only door to CLI11, whose header takes long to compile.
// `names` is like "-i,--input". Handlers run in the order of the command line.
class CommandLine {
 public:
  using Handler = std::function<void(const std::string& value)>;

  CommandLine(const std::string& name, const std::string& summary, const std::string& examples,
              std::vector<std::string> arguments);
  ~CommandLine();

  // The heading that later flags are listed under in --help. An empty one hides them.
  void section(std::string heading);

  // A name such as "!--no-children" sets the flag to false.
  void flag(const std::string& names, bool& value, const std::string& help);
  void flag(const std::string& names, std::function<void()> on_each, const std::string& help);

  // A UsageError from the handler gets the option's name in front. A second, other value is
  // refused.
  void option(const std::string& names, const std::string& value_name, Handler on_value,
              const std::string& help);
  // For a flag whose every value counts.
  void repeatable(const std::string& names, const std::string& value_name, Handler on_each,
                  const std::string& help);
  // Stores text or a number, in a plain variable or an optional.
  template <class T>
    requires(!std::is_invocable_v<T, std::string>)
  void option(const std::string& names, const std::string& value_name, T& value,
              const std::string& help) {
    option(names, value_name, [&value](const std::string& text) { store(text, value); }, help);
  }
  // A vector collects repeats.
  template <class T>
  void option(const std::string& names, const std::string& value_name, std::vector<T>& values,
              const std::string& help) {
    const auto append = [&values](const std::string& text) { store(text, values.emplace_back()); };
    repeatable(names, value_name, append, help);
  }
  // Takes the following words too, up to the next flag.
  void list(const std::string& names, const std::string& value_name,
            std::vector<std::string>& values, const std::string& help);
  // The handler gets "" when the value is left out.
  void optional_value(const std::string& names, const std::string& value_name, Handler on_value,
                      const std::string& help);
  template <class T>
  void choice(const std::string& names, T& value,
              const std::vector<std::pair<std::string, T>>& choices, const std::string& help) {
    std::string words;
    for (const auto& choice : choices) words += (words.empty() ? "" : "|") + choice.first;
    const auto choose = [&value, choices, words](const std::string& text) {
      for (const auto& [word, meaning] : choices) {
        if (word != text) continue;
        value = meaning;
        return;
      }
      throw UsageError("'" + text + "' is not one of " + words);
    };
    option(names, words, choose, help);
  }

  void positional(const std::string& name, std::string& value, const std::string& help);
  void positional(const std::string& name, std::vector<std::string>& values,
                  const std::string& help);

  // Another command: all the words from the first that is no flag or value, or after "--".
  void trailing_command(const std::string& name, std::vector<std::string>& words,
                        const std::string& help);

  // Where these hold URLs once all flags have been checked, parse() fetches them and leaves the
  // paths of the copies.
  void allow_url(std::string& input);
  void allow_url(std::vector<std::string>& inputs);

  // Runs at the end of parse(), for flags that must be checked against each other.
  void after_parse(std::function<void()> check);
  // Throws UsageError or HelpRequest.
  void parse();
  // As typed, for a command that has subcommands or hands them on.
  const std::vector<std::string>& arguments() const;

 private:
  static void store(const std::string& text, std::string& value) { value = text; }
  static void store(const std::string& text, double& value);
  template <std::integral T>
  static void store(const std::string& text, T& value) {
    const auto number = parse_integer<T>(text, text.starts_with("0x") ? 16 : 10);
    if (!number) throw UsageError("'" + text + "' is not a whole number in range");
    value = *number;
  }
  template <class T>
  static void store(const std::string& text, std::optional<T>& value) {
    store(text, value.emplace());
  }

  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace proflens
