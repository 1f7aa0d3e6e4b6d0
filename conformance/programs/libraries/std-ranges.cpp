// Views, sum types, futures and coroutines.
#include <algorithm>
#include <any>
#include <coroutine>
#include <functional>
#include <future>
#include <map>
#include <optional>
#include <ranges>
#include <shared_mutex>
#include <string>
#include <thread>
#include <variant>
#include <vector>

using Text = std::string;
using Texts = std::vector<Text>;
using Value = std::variant<int, Text, Texts, std::function<Text(Text)>>;

Texts longest(Texts words, Text suffix) {
  std::ranges::sort(words, {}, [](Text word) { return word.size(); });
  std::ranges::stable_sort(words, std::greater{}, [suffix](const Text &word) { return word + suffix; });
  Texts kept;
  auto is_long = [suffix](const Text &word) { return word.size() > suffix.size(); };
  auto joined = [suffix](const Text &word) { return word + suffix; };
  for (Text word : words | std::views::filter(is_long) | std::views::transform(joined) | std::views::take(3))
    kept.push_back(std::move(word));
  for (auto part : suffix | std::views::split(',') | std::views::drop(1)) kept.emplace_back(part.begin(), part.end());
  for (char c : Texts(kept) | std::views::reverse | std::views::transform(joined) | std::views::join) suffix += c;
  std::ranges::copy_if(words | std::views::drop_while(is_long), std::back_inserter(kept), is_long);
  auto [least, most] = std::ranges::minmax(kept);
  return {least, most};
}

std::optional<Text> show(Value value, std::any extra) {
  Value other = value;
  other.swap(value);
  other.emplace<Texts>(3, "x");
  value = other;
  if (auto *texts = std::any_cast<Texts>(&extra)) value = *texts;
  extra = std::tuple_cat(std::make_tuple(Text("a")), std::pair(value, Texts()));
  return std::visit([]<class T>(T held) -> std::optional<Text> {
    if constexpr (std::is_same_v<T, Text>) return held;
    else return std::nullopt;
  }, std::move(value));
}

Text gather(std::shared_mutex &guard, std::mutex &a, std::mutex &b, Text name) {
  std::shared_lock reading(guard);
  std::promise<Text> promised;
  std::packaged_task<Texts(Text)> task(std::bind_front(longest, Texts{name}));
  std::shared_future<Texts> later = task.get_future().share();
  std::jthread worker([&, name](std::stop_token stop) {
    std::scoped_lock both(a, b);
    if (!stop.stop_requested()) promised.set_value(name);
  });
  auto now = std::async(std::launch::async, show, name, name);
  return now.get().value_or("none") + later.get().front() + promised.get_future().get();
}

struct Lines {
  struct promise_type {
    Text current;
    std::exception_ptr failure;
    Lines get_return_object() { return Lines(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(Text line) { current = std::move(line); return {}; }
    void return_void() {}
    void unhandled_exception() { failure = std::current_exception(); }
  };
  std::coroutine_handle<promise_type> handle;
  explicit Lines(std::coroutine_handle<promise_type> handle) : handle(handle) {}
  ~Lines() { handle.destroy(); }
};

Lines lines(std::map<Text, Texts> table) {
  for (auto [key, row] : table) {
    Text prefix = key + ": ";
    if (row.empty()) continue;
    try {
      for (const Text &cell : longest(row, key)) co_yield cell.empty() ? prefix : prefix + cell;
    } catch (const std::length_error &) {
      co_return;
    }
  }
}
