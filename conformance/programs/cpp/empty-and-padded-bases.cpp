// Empty and padded bases, which Clang copies from a prvalue, and static arrays.
#include <cstdio>

struct E {
  E() { puts("E"); }

  ~E() { puts("~E"); }
};

struct E2 {
  ~E2() { puts("~E2"); }
};

struct X : E {
  E m;
  int v = 3;
};

struct Y : E2 {
  int v;
};

E2 mk() { return {}; }

struct Z : E2 {
  char c;

  Z() : E2(mk()), c('k') {}
};

struct Pad {
  int a;
  char b;

  Pad() : a(1), b(2) {}
};

struct Dp : Pad {
  char c = 3;
};

struct Cnt {
  static int n;
  int id = ++n;

  ~Cnt() { printf("~%d ", id); }
};

int Cnt::n = 0;
Cnt g[2];

int &cnt() {
  static int c = Cnt().id;
  return c;
}

void sa() {
  static Cnt a[2];
  static const Cnt &r = Cnt();
}

struct Late {
  ~Late() { static Cnt l; }
} late;

int main() {
  X x;
  Y y{{}, 4};
  Y y2 = y;
  y2 = Y{mk(), 5};
  Z z;
  Dp d, e;
  e.c = 9;
  static_cast<Pad &>(e) = d;
  printf("%d %d %d %c %d\n", x.v, y.v, y2.v, z.c, e.c);
  Cnt m[2][2];
  cnt()++;
  cnt();
  sa();
  sa();
  Cnt c = Cnt{7};
  bool b = &x;
  char ch = b + 'a';
  unsigned short us = -1;
  printf("%c %d %d", ch, us + 1, '\377');
}
