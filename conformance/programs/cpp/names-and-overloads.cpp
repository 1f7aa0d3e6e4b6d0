// Namespaces, nested and local classes, and the ranking of overloads.
#include <iostream>
#include <string>
using namespace std;

namespace app {
namespace {
int n = 0;
}

struct Cfg {
  struct In {
    In() { cout << "in"; }

    ~In();
  } in;

  enum Kind { A, B } k = B;

  using Id = long;

  static Id next() { return ++n; }

  mutable int hits = 0;

  void touch() const { hits++; }
};

Cfg::In::~In() { cout << "out"; }
} // namespace app

typedef struct {
  int a;
  char b;
} Pod;

constexpr int N = 2 * 3;
static_assert(N == 6, "x");

struct Counter {
  static int live;
  const int id;
  int &ref;

  Counter(int &r) : id(++live), ref(r) { ref++; }

  ~Counter() { --live; }

  Counter &self() { return *this; }

  operator int() const { return id; }
};

int Counter::live;

auto twice(int x) { return 2 * x; }

auto thrice(int x) -> long { return 3 * x; }

void o(int) { cout << "i"; }

void o(long) { cout << "l"; }

void o(const char *) { cout << "s"; }

void o(bool) { cout << "b"; }

void o(const string &) { cout << "S"; }

void o(char) { cout << "c"; }

int main(void) {
  const app::Cfg c;
  c.touch();
  cout << c.k << app::Cfg::next() << c.hits;
  Pod p = {1, 'x'};
  Pod q = p;
  q.a++;
  cout << q.a << q.b << sizeof(Pod);
  int r = 0;
  Counter a(r), b{r};
  cout << a + b.self() << r << twice(N) << thrice(1);

  struct Local {
    ~Local() { cout << "L" << endl; }
  } l;

  o(1);
  o(1L);
  o("x");
  o(&r);
  o(string("y"));
  o('c');
  o((short)1);
  o(c.k);
  cout << __func__;
}
