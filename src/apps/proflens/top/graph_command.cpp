#include "apps/proflens/top/top_flags.h"
#include "cli/command.h"
#include "cli/flag_values.h"
#include "io/process.h"
#include "views/graph/call_graph.h"

namespace proflens {
namespace {

enum class GraphFormat : uint8_t { by_output_name, dot, svg };

std::string svg_of_dot(std::string_view dot) {
  const ScratchCopy source(dot);
  try {
    return output_of({"dot", "-Tsvg", source.path()});
  } catch (const Error& problem) {
    throw problem.with_advice("SVG needs the dot program of Graphviz; --format dot does not");
  }
}

int run_graph(CommandLine& line, Console& console) {
  TopRequest request{.view = {.with_calls = true, .node_count = 80}};
  std::string output;
  GraphFormat format = GraphFormat::by_output_name;
  add_input_flags(line, request.path);
  line.option("-o,--output", "FILE", output, "Where to write (default: standard output)");
  line.choice("--format", format, {{"dot", GraphFormat::dot}, {"svg", GraphFormat::svg}},
              "SVG is drawn by Graphviz (default: svg if -o ends in .svg, else dot)");
  add_top_flags(line, request, false);
  line.parse();
  for (const char* ending : {".png", ".pdf", ".gif", ".ps"}) {
    if (format == GraphFormat::by_output_name && output.ends_with(ending))
      throw UsageError(
          fmt::format("it writes dot or SVG; for {}, pipe it to `dot -T{}`", ending, ending + 1));
  }
  refuse_to_replace({request.path}, output);
  Output out = Output::open(output);

  const AnyProfile data =
      Loader(request.load, console.diagnostics).load(request.path, top_read_options(request));
  const TopView view = graph_view(request.view, [&](const TopOptions& options) {
    return top_view(data, options, console.diagnostics);
  });
  Output dot;
  write_dot(dot, view, top_heading(request, data));
  const bool is_svg =
      format == GraphFormat::svg || (format != GraphFormat::dot && output.ends_with(".svg"));
  out.write(is_svg ? svg_of_dot(dot.text()) : dot.text());
  out.commit();
  return exit_success;
}

}  // namespace

extern const Command graph_command{.name = "graph",
                                   .summary = "Draw the call graph, as in pprof",
                                   .examples =
                                       "# Draw the graph with Graphviz\n"
                                       "proflens graph cpu.pb.gz -o calls.svg\n"
                                       "# Only 20 functions, as text for dot\n"
                                       "proflens graph -n 20 perf.data > calls.dot\n",
                                   .run = run_graph};

}  // namespace proflens
