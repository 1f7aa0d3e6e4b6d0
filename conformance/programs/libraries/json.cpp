// nlohmann-json, with its binary formats, pointers and patches.
#include <nlohmann/json.hpp>
#include <sstream>

using nlohmann::json;

struct Order {
  std::string customer;
  std::vector<std::pair<std::string, int>> items;
  std::map<std::string, double> prices;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Order, customer, items, prices)
};

std::string amend(std::istream &in, const std::string &change) {
  json before = json::parse(in, [](int depth, json::parse_event_t, json &) { return depth < 9; });
  json after = before.patch(json::parse(change));
  after.merge_patch({{"customer", "nobody"}, {"items", json::array({1, 2.5, nullptr})}});
  after["/prices/tea"_json_pointer] = after.value("tea", 1.5);
  after.update(before.flatten().unflatten(), true);
  for (auto &[key, value] : after.items())
    if (value.is_null()) after.erase(key);
  Order order = after.get<Order>();
  return json::diff(before, json(order)).dump(2);
}

json there_and_back(const json &value) {
  json all = {json::from_cbor(json::to_cbor(value)), json::from_msgpack(json::to_msgpack(value))};
  all.push_back(json::from_bson(json::to_bson(value)));
  all.insert(all.begin(), json::from_ubjson(json::to_ubjson(value)));
  return all.size() > 3 ? all : json(nlohmann::ordered_json::parse(value.dump()).dump());
}
