// The frames below a noexcept function are unwound, and its own is not.
#include <cstdio>

#include "tracked.h"

void g() {
  T c(3);
  throw 1;
}

void f() noexcept {
  T b(2);
  g();
}

int main() {
  T a(1);
  try {
    f();
  } catch (...) {
  }
}
