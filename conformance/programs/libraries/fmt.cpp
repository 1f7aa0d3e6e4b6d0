// fmt, with its compiled part.
#define FMT_HEADER_ONLY
#include <fmt/args.h>
#include <fmt/chrono.h>
#include <fmt/color.h>
#include <fmt/compile.h>
#include <fmt/ostream.h>
#include <fmt/printf.h>
#include <fmt/ranges.h>
#include <fmt/std.h>
#include <fmt/xchar.h>
#include <map>

std::string report(const std::map<std::string, std::vector<double>> &table, std::tm when, std::ostream &log) {
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const auto &[name, row] : table)
    arguments.push_back(fmt::arg(name.c_str(), fmt::format("{:.2f}", fmt::join(row, "; "))));
  fmt::print(log, "{:%F %T} {:%H:%M} {}\n", when, std::chrono::seconds(90), table);
  fmt::memory_buffer out;
  fmt::format_to(std::back_inserter(out), FMT_COMPILE("{:>9} {:x}"), std::string("total"), table.size());
  std::wstring wide = fmt::format(L"{:L} {}", 1e6, std::filesystem::path("a").wstring());
  return fmt::vformat("{first}", arguments) + fmt::to_string(out) + fmt::sprintf("%5d %s", wide.size(), "wide") +
         fmt::format(fmt::emphasis::bold, "{}", std::tuple(1, std::string("two")));
}
