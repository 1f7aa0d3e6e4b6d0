// Exceptions from deep bases, from copies in handlers, and of enums.
#include <cstdio>
#include <utility>

#include "noisy.h"

struct Base {
  M m;

  Base(int n) : m(n) {}

  ~Base() { printf("~B "); }
};

struct Mid : Base {
  M k{2};

  Mid(int n) : Base(n) {}
};

struct Top : Mid {
  M z;

  Top(int a, int b) : Mid(a), z(b) {}
};

struct Ex {
  M m;

  Ex(int n) : m(n) {}
};

struct Ex2 : Ex {
  using Ex_ = Ex;

  Ex2() : Ex_(4) {}
};

void a() try { Top t(1, 13); } catch (...) {

  printf("a ");
  throw;
}

M b(int n) {
  M r(n);
  try {
    a();
  } catch (int) {
    return r;
  }
  return M(0);
}

void c() {
  try {
    throw Ex2();
  } catch (Ex e) {
    try {
      throw Ex(5);
    } catch (Ex &i) {
      printf("i ");
    }
    throw;
  }
}

void d() {
  try {
    throw Ex(66);
  } catch (Ex &e) {
    M c = e.m;
  }
}

int e(int n) { return n > 0 ? n : throw M(3); }

struct Arr {
  M a[3];

  Arr(int n) : a{1, n, 3} {}
};

struct Cp {
  M a[2];
};

int main() {
  b(6);
  try {
    c();
  } catch (Ex2 &) {
    printf("c ");
  }
  try {
    d();
  } catch (int) {
    printf("d ");
  }
  try {
    M t(e(0));
  } catch (const M &) {
  }
  try {
    Arr x(13);
  } catch (int) {
  }
  try {
    Cp p{{1, 66}};
    Cp q = p;
  } catch (int) {
  }
  try {
    M(1), M(2), M(13);
  } catch (int) {
  }
  try {
    M x = M(7).id ? M(13) : M(8);
  } catch (int) {
  }
  try {
    new Top(1, M(9).id + 4);
  } catch (int) {
  }
  try {
    try {
      throw 1;
    } catch (int &i) {
      i = 2;
      throw;
    }
  } catch (int i) {
    printf("%d", i);
  }

  enum K { X, Y };

  try {
    throw Y;
  } catch (int) {
  } catch (K k) {
    printf("K%d", k);
  }
  try {
    throw true;
  } catch (char) {
  } catch (bool) {
    puts("b");
  }
}
