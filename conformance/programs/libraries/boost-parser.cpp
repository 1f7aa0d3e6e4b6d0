// A grammar in Boost.Spirit, and a pattern in Boost.Regex.
#include <boost/fusion/include/std_pair.hpp>
#include <boost/regex.hpp>
#include <boost/spirit/include/qi.hpp>
#include <map>

namespace qi = boost::spirit::qi;
using Place = std::string::const_iterator;
using Value = boost::variant<double, std::string, std::vector<int>>;

std::map<std::string, Value> settings(const std::string &text) {
  const std::string bare = boost::regex_replace(text, boost::regex("#.*?$"), "");
  qi::rule<Place, std::string()> name = qi::alpha >> *qi::alnum;
  qi::rule<Place, Value(), qi::space_type> value = qi::double_ | name | ('[' > qi::int_ % ',' > ']');
  qi::rule<Place, std::pair<std::string, Value>(), qi::space_type> setting = name > '=' > value;
  std::map<std::string, Value> all;
  Place at = bare.begin();
  if (!qi::phrase_parse(at, bare.end(), setting % ';', qi::space, all)) return {};
  return all;
}
