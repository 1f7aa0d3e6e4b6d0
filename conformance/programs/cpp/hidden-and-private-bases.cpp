// Hidden methods, slicing, and a private base that no handler sees.
#include <stdio.h>

struct Base {
  Base() { puts("Base()"); }

  Base(const Base &) { puts("Base(copy)"); }

  ~Base() { puts("~Base"); }

  void hi() const { puts("hi base"); }
};

struct Member {
  Member(const char *n) : n(n) { printf("M %s\n", n); }

  ~Member() { printf("~M %s\n", n); }

  const char *n;
};

class Derived : public Base {
  Member second;
  Member first;

public:
  Derived();

  Derived(const Derived &d) : second("s2"), first(d.first) {}

  ~Derived();

  void hi() const {
    Base::hi();
    puts("hi derived");
  }
};

Derived::Derived() : first("first"), second("second") { puts("Derived()"); }

Derived::~Derived() {
  puts("~Derived");
  return;
}

void byval(Base b) { b.hi(); }

Base slice() {
  Derived d;
  return d;
}

struct Priv : private Base {
  using X = int;

  void go() { hi(); }
};

int main() {
  Derived d;
  d.hi();
  d.Base::hi();
  byval(d);
  Derived e = d;
  const Base &r = Derived();
  r.hi();
  slice();
  Base *p = new Base(d);
  delete p;
  Priv q;
  q.go();
  try {
    throw q;
  } catch (Base &) {
    puts("wrong");
  } catch (...) {
    puts("private");
  }
}
