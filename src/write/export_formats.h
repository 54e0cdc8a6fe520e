// The registry of the formats that profiles can be written in.
#pragma once

#include <span>
#include <string_view>

#include "io/output.h"
#include "model/flat_profile.h"
#include "model/profile.h"
#include "write/compiler/compiler_profiles.h"

namespace proflens {

struct ExportFormat {
  std::string_view name;
  bool has_files = false;  // so source files and inlined calls are looked up
  bool has_line_numbers = false;
  bool is_pprof = false;   // which is binary, and has labels
  bool has_times = false;  // and so threads and waits, of one input
  bool is_otlp = false;    // binary, with labels and threads, and with times if one input has them
  // Either this,
  void (*write_profile)(Output& out, const Profile& profile, unsigned jobs) = nullptr;
  // or these, for a format of totals, which can be made from a listing too.
  FlatProfile (*reduce)(const Profile& profile) = nullptr;
  void (*write_flat_profile)(Output& out, const FlatProfile& flat_profile) = nullptr;
  // Or this, for a profile of one binary's code.
  WriteCompilerProfile write_for_compiler = nullptr;
};

std::span<const ExportFormat> export_formats();

}  // namespace proflens
