#include "base/option.h"

namespace proflens {

std::string_view spelling_of(Option option) {
  switch (option) {
    case Option::event: return "--event";
    case Option::sample_index: return "--sample-index";
    case Option::input_format: return "--input-format";
    case Option::wall: return "--wall";
    case Option::where: return "--where";
    case Option::since: return "--since";
    case Option::until: return "--until";
    case Option::focus: return "--focus";
    case Option::ignore: return "--ignore";
    case Option::hide: return "--hide";
    case Option::show: return "--show";
    case Option::tagfocus: return "--tagfocus";
    case Option::tagignore: return "--tagignore";
    case Option::comms: return "--comms";
    case Option::pid: return "--pid";
    case Option::tid: return "--tid";
    case Option::dsos: return "--dsos";
    case Option::symbols: return "--symbols";
    case Option::cpu: return "--cpu";
    case Option::time: return "--time";
    case Option::short_names: return "--short-names";
    case Option::split: return "--split";
    case Option::no_inline: return "--no-inline";
    case Option::symfs: return "--symfs";
    case Option::debug_dir: return "--debug-dir";
    case Option::vmlinux: return "--vmlinux";
    case Option::kallsyms: return "--kallsyms";
    case Option::binary: return "--binary";
    case Option::map: return "--map";
    case Option::text_base: return "--text-base";
    case Option::kernel_image: return "-k";
    case Option::trust_local_files: return "--trust-local-files";
    case Option::debuginfod: return "--debuginfod";
    case Option::objdump: return "--objdump";
    case Option::cum: return "--cum";
    case Option::parent: return "--parent";
    case Option::max_stack: return "--max-stack";
    case Option::format: return "--format";
    case Option::table: return "--table";
    case Option::pairs: return "--pairs";
    case Option::optimize: return "--optimize";
    case Option::rewrite: return "--rewrite";
    case Option::ignore_files: return "--ignore-files";
    case Option::same_unit: return "--same-unit";
    case Option::by: return "--by";
    case Option::period: return "--period";
    case Option::weight: return "--weight";
    case Option::before_work: return "--before-work";
    case Option::after_work: return "--after-work";
    case Option::normalize: return "--normalize";
    case Option::base: return "--base";
    case Option::html: return "--html";
    case Option::replace: return "--replace";
    case Option::all: return "--all";
    case Option::to: return "--to";
    case Option::help: return "--help";
  }
  return {};
}

}  // namespace proflens
