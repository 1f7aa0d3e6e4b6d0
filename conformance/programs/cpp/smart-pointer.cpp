// A pointer that owns a list, overloaded operators, and enums.
#include <iostream>
#include <string>
using namespace std;

struct Node {
  int v;
  Node *next = nullptr;

  Node(int v, Node *n) : v(v), next(n) {}

  ~Node() {
    cout << "~" << v << " ";
    delete next;
  }
};

class Ptr {
  Node *p;

public:
  explicit Ptr(Node *p = 0) : p(p) {}

  Ptr(const Ptr &) = delete;
  Ptr &operator=(const Ptr &) = delete;

  Ptr(Ptr &&o) : p(o.p) { o.p = NULL; }

  ~Ptr() { delete p; }

  Node *operator->() const { return p; }

  Node &operator*() { return *p; }

  explicit operator bool() const { return p != nullptr; }
};

Ptr mk(int n) {
  Node *h = nullptr;
  while (n) h = new Node(n--, h);
  return Ptr(h);
}

struct V {
  int x, y;

  V operator+(const V &o) const { return {x + o.x, y + o.y}; }

  V &operator+=(V o) {
    x += o.x;
    return *this;
  }

  bool operator==(const V &o) const { return x == o.x; }

  V operator++(int) {
    V c = *this;
    ++x;
    return c;
  }

  int operator()(int k) { return k * x; }
};

enum Color { R, G = 5, B };
enum class St : unsigned char { On = 200, Off };

int main() {
  if (Ptr p = mk(3)) cout << p->v << (*p).next->v;
  if (auto p = mk(0); !p) cout << "none";
  V a{1, 2}, b = {3, 4};
  V c = a + b;
  c += a;
  c++;
  cout << c.x << c.y << (c == a) << c(2) << B << (int)St::Off << endl;
  switch (St::On) {
  case St::On:
    cout << "on";
    [[fallthrough]];
  default:
    cout << "d";
  }
}
