// Boost's libraries for text: algorithms, formats, trees of properties and dates.
#include <boost/algorithm/string.hpp>
#include <boost/date_time/posix_time/posix_time.hpp>
#include <boost/format.hpp>
#include <boost/lexical_cast.hpp>
#include <boost/property_tree/ini_parser.hpp>
#include <boost/property_tree/json_parser.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <boost/tokenizer.hpp>

namespace pt = boost::property_tree;

std::string convert(std::istream &in, const std::string &kind) {
  pt::ptree tree;
  if (boost::iequals(kind, "xml")) pt::read_xml(in, tree);
  else if (boost::icontains(kind, "ini")) pt::read_ini(in, tree);
  else pt::read_json(in, tree);

  std::vector<std::string> words;
  boost::split(words, boost::trim_copy(tree.get("title", "none")), boost::is_any_of(" ,") || boost::is_digit());
  for (auto cell : boost::tokenizer<boost::escaped_list_separator<char>>(kind))
    tree.add("cells.cell", boost::lexical_cast<double>(boost::replace_all_copy(cell, ",", ".")));
  auto when = boost::posix_time::time_from_string(tree.get<std::string>("when"));
  std::stringstream out;
  out << boost::format("%1% at %2%") % boost::to_upper_copy(boost::join(words, "-")) % when;
  out >> when;
  pt::write_json(out, tree);
  pt::write_xml(out, tree);
  return out.str();
}
