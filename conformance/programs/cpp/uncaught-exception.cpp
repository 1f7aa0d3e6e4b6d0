// No destructor runs for an exception that nothing catches.
#include <cstdio>

#include "tracked.h"

void f() {
  T b(2);
  throw 1;
}

int main() {
  T a(1);
  f();
}
