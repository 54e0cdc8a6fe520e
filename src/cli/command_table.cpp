#include "cli/command.h"

namespace proflens {

#define PROFLENS_ENTRY(name) extern const Command name;
#include "command_table.inc"
#undef PROFLENS_ENTRY

std::span<const Command* const> all_commands() {
#define PROFLENS_ENTRY(name) &(name),
  static const std::vector<const Command*> commands{
#include "command_table.inc"
  };
#undef PROFLENS_ENTRY
  return commands;
}

}  // namespace proflens
