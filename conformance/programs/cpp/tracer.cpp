// A tracer that prints the names of its special members.
#include <iostream>
#include <string>
#include <utility>

class Tracer {
public:
  Tracer() : name_("default") { std::cout << __PRETTY_FUNCTION__ << "\n"; }

  explicit Tracer(std::string name) : name_(std::move(name)) {
    std::cout << "ctor " << name_ << '\n';
  }

  Tracer(const Tracer &other) : name_{other.name_ + "'"} {
    std::cout << __PRETTY_FUNCTION__ << std::endl;
  }

  Tracer(Tracer &&other) noexcept : name_(std::move(other.name_)) {
    std::cout << __PRETTY_FUNCTION__ << std::endl;
  }

  Tracer &operator=(Tracer other) {
    std::string t = name_;
    name_ = other.name_;
    other.name_ = t;
    std::cout << __PRETTY_FUNCTION__ << "\n";
    return *this;
  }

  ~Tracer() { std::cout << __func__ << " [" << name_ << "]\n"; }

  static const char *kind(unsigned n, char **v) { return __PRETTY_FUNCTION__; }

  int size() const {
    std::cout << __PRETTY_FUNCTION__;
    return (int)name_.length();
  }

private:
  std::string name_;
};

int main() {
  Tracer a{"a"}, b;
  b = a;
  b = Tracer("c");
  Tracer d(std::move(a));
  std::cout << Tracer::kind(1, 0) << d.size() << std::flush;
  std::string s;
  s = "x";
  s = s + s + 'y' + "z";
  if (s != "q" && "xxyz" == s) std::cout << s.c_str();
  std::string t = true ? "a" : s;
  const std::string u("lit");
  for (char c : u) std::cout << c << ',';
  std::string arr[2] = {"p", "q"};
  std::cout << arr[1] << t << (long)3 << 4u << 'c' << true << -1LL;
}
