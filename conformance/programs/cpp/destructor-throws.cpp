// A destructor that throws lets the others run, unless it does so while unwinding.
#include <cstdio>

#include "tracked.h"

struct X {
  T t{5};

  ~X() noexcept(false) {
    printf("~X ");
    throw 3;
  }
};

int main() {
  try {
    T a(1);
    X x;
    T b(2);
  } catch (int e) {
    printf("%d\n", e);
  }
  try {
    X *p = new X;
    delete p;
  } catch (int e) {
    puts("del");
  }
  try {
    for (int i = 0; i < 2; i++) {
      T a(7);
      X x;
      if (i == 0) break;
    }
  } catch (int) {
    puts("brk");
  }
  try {
    T a(1);
    X x;
    throw 'c';
  } catch (...) {
    puts("no");
  }
}
