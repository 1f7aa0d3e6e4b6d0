// Strings as members, arguments, results and exceptions.
#include <iostream>
#include <string>

struct Logger {
  std::string tag = "none";
  int depth{0};
  static inline int live = 0;

  Logger() { ++live; }

  Logger(const std::string &t, int d = 1) : tag(t), depth(d) {
    std::cout << std::string(depth, ' ') << "+" << tag << std::endl;
  }

  ~Logger() { std::cout << "-" << tag << std::endl; }

  void log(std::string const &m) const { std::cout << tag << ": " << m << "\n"; }

  std::string name() const { return "<" + tag + ">"; }
};

struct Person {
  std::string name;
  int age;
};

static Logger global("global");

std::string greet(std::string who, bool loud) {
  if (loud) return who + "!";
  std::string r = "hi ";
  r += who;
  return r;
}

void thrower() {
  Logger l("t");
  throw std::string("oops");
}

const std::string kName = "const";

int main() {
  Logger a("a", 2), b;
  a.log("x");
  a.log(b.name());
  Person p{"Ann", 3}, q = p;
  q.name = "Bob";
  Person ps[] = {{"c", 1}, {"d", 2}};
  p = ps[1];
  std::cout << p.name << q.name << greet("w", true) << greet(kName, false) << std::endl;
  try {
    thrower();
  } catch (const std::string &s) {
    std::cout << s;
  } catch (...) {
  }
  try {
    thrower();
  } catch (std::string s) {
    std::cout << s.size();
  }
  printf("%s\n", a.name().c_str());
  for (std::string s = "a"; s.size() < 3; s += "b") Logger l(s);
  std::string e{};
  std::string f{"f"};
  std::string g = {"g"};
  std::string h = a.depth ? "y" : "n";
  std::cout << e << f << g << h << (f < g) << (f == "f" ? f : "no");
  Logger c{"c"};
  Logger d = {"d", 0};
  Logger *pp = new Logger("heap");
  delete pp;
}
