// Regular expressions, streams, paths and random numbers.
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <random>
#include <regex>
#include <sstream>

namespace fs = std::filesystem;

template class std::basic_regex<char>;
template class std::basic_string<char16_t>;
template class std::basic_stringstream<char32_t>;

std::map<fs::path, std::string> grep(const fs::path &root, const std::string &pattern) {
  std::regex wanted(pattern, std::regex::icase);
  std::map<fs::path, std::string> found;
  for (const auto &entry : fs::recursive_directory_iterator(root)) {
    if (!entry.is_regular_file() || entry.path().extension() == ".o") continue;
    std::ifstream file(entry.path());
    if (!file) throw fs::filesystem_error("unreadable", entry.path(), std::make_error_code(std::errc::io_error));
    for (std::string line; std::getline(file, line);) {
      std::smatch match;
      if (!std::regex_search(line, match, wanted)) continue;
      std::ostringstream out;
      out << std::quoted(match.str()) << fs::relative(entry.path(), root) / "line";
      found[entry.path().lexically_normal()] = std::regex_replace(out.str(), wanted, "[$&]");
      break;
    }
  }
  return found;
}

std::wstring pick(const std::wstring &text) {
  std::wregex space(L"\\s+");
  std::vector<std::wstring> words(std::wsregex_token_iterator(text.begin(), text.end(), space, -1), {});
  std::seed_seq seeds{1, 2, 3};
  std::mt19937 engine(seeds);
  std::discrete_distribution<> weights{1, 2, 3};
  std::piecewise_linear_distribution<> slope;
  std::stringstream state;
  state << weights << slope;
  state >> weights >> slope;
  return fs::path(words.at(weights(engine))).filename().wstring();
}
